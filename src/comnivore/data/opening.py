"""A file's bytes, unpacked if it is compressed, and its text."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from pathlib import Path
from typing import IO, Any

import chardet

from comnivore.errors import InputError

DAMAGED = (EOFError, lzma.LZMAError, zipfile.BadZipFile, zlib.error)
"""What a broken archive raises, beside OSError."""

_WESTERN = "Windows-1252"
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252", "cp1250", "cp1251", "cp1253", "cp1254"),
    *("cp1255", "cp1256", "cp1257", "cp932", "cp949", "gb18030", "big5"),
)
# Among numbers, a few Western accents score much alike in several code pages.
_CLEAR_LEAD, _NOISE = 1.75, 0.005
_SAMPLE = 2**24


def _only_member(path: Path) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        files = [each for each in archive.infolist() if not each.is_dir()]
        files = [each for each in files if not Path(each.filename).name.startswith(".")]
        if len(files) != 1 or files[0].flag_bits & 1:
            raise InputError(f"{path} is not one table with no password. Unpack it first.")
        return archive.open(files[0])


_OPENERS: dict[str, Any] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _only_member,
}


def format_of(path: Path) -> str:
    """The ending that tells what is inside.

    >>> format_of(Path("rows.JSONL.gz"))
    '.jsonl'
    """
    return (Path(path.stem) if path.suffix.lower() in _OPENERS else path).suffix.lower()


def open_bytes(path: Path) -> IO[bytes]:
    opener = _OPENERS.get(path.suffix.lower())
    return opener(path) if opener else path.open("rb")


def open_text(path: Path, encoding: str) -> IO[str]:
    return io.TextIOWrapper(open_bytes(path), encoding)


def find_encoding(path: Path, notes: list[str]) -> str:
    """Unicode, or Excel's Western code page. A guess at any other is too often wrong to act on."""
    with open_bytes(path) as file:
        sample = file.read(_SAMPLE)
    guesses = chardet.detect_all(sample, True, max_bytes=_SAMPLE, include_encodings=_ENCODINGS)
    scores = {each["encoding"]: each["confidence"] for each in guesses}
    if (guess := guesses[0]["encoding"]) is None:
        raise InputError(f"{path} is neither text nor a known kind of table.")
    if guess == "ascii" or guess.lower().startswith("utf"):
        return "utf-8" if guess == "ascii" else guess
    is_clear = scores[guess] > _CLEAR_LEAD * max(scores.get(_WESTERN, 0), _NOISE)
    if is_clear and sample.decode(guess, "replace") != sample.decode(_WESTERN, "replace"):
        raise InputError(
            f"{path} is in an old code page, perhaps {guess}, so its letters could be misread. "
            "Save it as UTF-8."
        )
    notes.append(f"Read {path.name} as {_WESTERN}. If letters look wrong, save it as UTF-8.")
    return _WESTERN
