"""Images of any common format and mode, as the upright RGB picture that a viewer would show."""

import hashlib
import io
import os
import threading
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from comnivore import limits
from comnivore.data.folders import DICOM, HEIC
from comnivore.errors import InputError
from comnivore.extras import require
from comnivore.kinds.image.depth import eight_bit
from comnivore.kinds.image.dicom import open_dicom
from comnivore.progress import track

ImageSource: TypeAlias = Path | bytes | Image.Image | NDArray[np.uint8]

_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "AVIF", "JPEG2000", "PPM")
# Opening a WebP file already checks its length.
_ENDINGS = {"JPEG": b"\xff\xd9", "PNG": b"IEND\xaeB`\x82", "WEBP": b""}
_MOST_LISTED = 100
_TOO_LARGE = f"more than the limit of {limits.PIXELS:,} pixels"
_opening = threading.Lock()


class _Unreadable(Exception):
    """Why one image cannot be read."""


def open_image(source: ImageSource, at_least: int | None = None) -> Image.Image:
    """The picture in RGB, on white where it is transparent.

    With `at_least`, a large JPEG is decoded at a smaller size, whose short side is at least that.
    `info["original_size"]` gives its upright size before the reduction.
    """
    try:
        image = _decode(source, at_least)
    except _Unreadable as reason:
        name = source if isinstance(source, Path) else "An image"
        raise InputError(f"{name} cannot be read: {reason}.") from None
    if not (at_least and isinstance(source, Path | bytes)):
        image.info["original_size"] = image.size
    return image


def image_digest(source: ImageSource) -> str:
    """A hexadecimal hash of the image's content, whatever its file is called."""
    if isinstance(source, bytes):
        return hashlib.sha256(source).hexdigest()
    if not isinstance(source, Path):
        pixels = source if isinstance(source, np.ndarray) else np.asarray(open_image(source))
        return hashlib.sha256(repr(pixels.shape[1::-1]).encode() + pixels.tobytes()).hexdigest()
    try:
        with source.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{source} cannot be read: {_reason(error)}.") from None


def image_digests(sources: Sequence[ImageSource]) -> list[str]:
    """The digest of each image. If a file is missing or cut short, the error lists all bad ones."""
    try:
        return [_checked_digest(item) for item in track(sources, "Reading images", len(sources))]
    except (InputError, _Unreadable):
        check_images(sources)
        raise


def check_images(sources: Sequence[ImageSource]) -> None:
    """Decode every file, and name all that fail in one error."""
    files = {
        str(source) if isinstance(source, Path) else f"row {row:,}": source
        for row, source in enumerate(sources, start=1)
        if isinstance(source, Path | bytes)
    }
    pool = ThreadPoolExecutor(max_workers=4)
    try:
        reasons = track(pool.map(_fault, files.values()), "Checking images", len(files))
        faults = [f"{name} ({why})" for why, name in zip(reasons, files, strict=True) if why]
    finally:
        pool.shutdown(cancel_futures=True)
    if faults:
        rest = f"; and {len(faults) - _MOST_LISTED:,} more" if len(faults) > _MOST_LISTED else ""
        found = any(isinstance(file, bytes) or os.path.exists(file) for file in files.values())  # noqa: PTH110
        advice = "" if found else " Name their folder with --images."
        raise InputError(
            f"{len(faults):,} of the images cannot be read: "
            f"{'; '.join(faults[:_MOST_LISTED])}{rest}.{advice}"
        )


def is_image(content: bytes) -> bool:
    return _fault(content) is None


def _checked_digest(source: ImageSource) -> str:
    if isinstance(source, Path | bytes) and not _looks_whole(source):
        _decode(source, at_least=1)
    return image_digest(source)


def _looks_whole(source: Path | bytes) -> bool:
    """Whether the file starts and ends as it should, which is far quicker to see than to decode."""
    with (
        _reading(),
        _open_file(source) as image,
        source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as file,
    ):
        _check_size(image)
        file.seek(-8, os.SEEK_END)
        return file.read().endswith(_ENDINGS.get(image.format or "", ()))


def _fault(file: Path | bytes) -> str | None:
    try:
        _decode(file, at_least=1)
    except _Unreadable as reason:
        return str(reason)
    return None


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    # Pillow's decoders raise many types of error on damaged files.
    except Exception as error:
        raise _Unreadable(_reason(error)) from error


def _decode(source: ImageSource, at_least: int | None) -> Image.Image:
    with _reading():
        if isinstance(source, np.ndarray):
            return _rgb(Image.fromarray(source))
        if isinstance(source, Image.Image):
            return _upright_rgb(source)
        with _open_file(source) as image:
            return _reduced(image, at_least) if at_least else _upright_rgb(image)


def _open_file(source: Path | bytes) -> Image.Image:
    ending, formats = source.suffix.lower() if isinstance(source, Path) else "", [*_FORMATS]
    if isinstance(source, Path) and ending in DICOM:
        return open_dicom(source)
    if ending in HEIC:
        require("pillow_heif", "scans").register_heif_opener()
        formats.append("HEIF")
    # Our limit replaces Pillow's warning. Threads share the warning filters, hence the lock.
    with _opening, warnings.catch_warnings():
        warnings.simplefilter("ignore", Image.DecompressionBombWarning)
        return Image.open(io.BytesIO(source) if isinstance(source, bytes) else source, "r", formats)


def _reason(error: Exception) -> str:
    if isinstance(error, FileNotFoundError):
        return "no such file"
    if isinstance(error, Image.DecompressionBombError):
        return _TOO_LARGE
    if isinstance(error, UnidentifiedImageError):
        return "damaged, or in a format that must first be saved as JPEG or PNG"
    return " ".join(str(getattr(error, "strerror", None) or error).lower().split())


def _reduced(image: Image.Image, at_least: int) -> Image.Image:
    _check_size(image)
    full = image.size
    image.draft(None, (at_least, at_least))
    drafted = image.size
    upright = _upright_rgb(image)
    upright.info["original_size"] = full if upright.size == drafted else full[::-1]
    return upright


def _check_size(image: Image.Image) -> None:
    if image.width * image.height > limits.PIXELS:
        raise Image.DecompressionBombError


def _upright_rgb(image: Image.Image) -> Image.Image:
    _check_size(image)
    image.load()
    with suppress(SyntaxError):  # Viewers show a picture whose EXIF is damaged.
        return _rgb(ImageOps.exif_transpose(image))
    return _rgb(image.copy())


def _rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        image = Image.fromarray(eight_bit(np.asarray(image)))
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")
