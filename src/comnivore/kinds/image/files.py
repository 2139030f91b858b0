"""Images of any common format and mode, as the upright RGB picture that a viewer would show."""

import hashlib
import os
import threading
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from comnivore import limits
from comnivore.errors import InputError
from comnivore.progress import track

ImageSource: TypeAlias = Path | Image.Image | NDArray[np.uint8]

_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "AVIF", "JPEG2000", "PPM")
_WHITE_LEVELS = (2**8 - 1, 2**12 - 1, 2**16 - 1)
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
    if not (at_least and isinstance(source, Path)):
        image.info["original_size"] = image.size
    return image


def image_digest(source: ImageSource) -> str:
    """A hexadecimal hash of the image's content, whatever its file is called."""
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
    files = list(dict.fromkeys(source for source in sources if isinstance(source, Path)))
    pool = ThreadPoolExecutor(max_workers=4)
    try:
        faults = list(filter(None, track(pool.map(_fault, files), "Checking images", len(files))))
    finally:
        pool.shutdown(cancel_futures=True)
    if faults:
        rest = f"; and {len(faults) - _MOST_LISTED:,} more" if len(faults) > _MOST_LISTED else ""
        advice = "" if any(map(os.path.exists, files)) else " Name their folder with --images."
        raise InputError(
            f"{len(faults):,} of the images cannot be read: "
            f"{'; '.join(faults[:_MOST_LISTED])}{rest}.{advice}"
        )


def _checked_digest(source: ImageSource) -> str:
    if isinstance(source, Path) and not _looks_whole(source):
        _decode(source, at_least=1)
    return image_digest(source)


def _looks_whole(path: Path) -> bool:
    """Whether the file starts and ends as it should, which is far quicker to see than to decode."""
    with _reading(), _open_file(path) as image, path.open("rb") as file:
        _check_size(image)
        file.seek(-8, os.SEEK_END)
        return file.read().endswith(_ENDINGS.get(image.format or "", ()))


def _fault(file: Path) -> str | None:
    try:
        _decode(file, at_least=1)
    except _Unreadable as reason:
        return f"{file} ({reason})"
    return None


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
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


def _open_file(path: Path) -> Image.Image:
    # Our limit replaces Pillow's warning. Threads share the warning filters, hence the lock.
    with _opening, warnings.catch_warnings():
        warnings.simplefilter("ignore", Image.DecompressionBombWarning)
        return Image.open(path, formats=_FORMATS)


def _reason(error: Exception) -> str:
    if isinstance(error, FileNotFoundError):
        return "no such file"
    if isinstance(error, Image.DecompressionBombError):
        return _TOO_LARGE
    if isinstance(error, UnidentifiedImageError):
        return "damaged, or in a format such as HEIC that must first be saved as JPEG or PNG"
    return str(getattr(error, "strerror", None) or error).lower()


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


def eight_bit(pixels: NDArray[Any]) -> NDArray[np.uint8]:
    """Pixels of any type as bytes, where white is the smallest usual full scale that holds them.

    Microscopes keep 12 bits in 16-bit files, which would be black on the file's own scale.
    Floats run to 1 or to 255. Other values, such as a scan's negative ones, are stretched to fit.
    """
    if pixels.dtype == np.uint8:
        return pixels
    values = np.nan_to_num(pixels.astype(np.float32), copy=False, posinf=0, neginf=0)
    black, brightest = min(float(values.min()), 0.0), float(values.max())
    if black < 0 or (pixels.dtype.kind not in "iu" and not 2 < brightest <= 255):
        white = max(brightest, black + 1)
    else:
        white = next((level for level in _WHITE_LEVELS if brightest <= level), brightest)
    values -= black
    values *= 255 / (white - black)
    return values.round().astype(np.uint8)
