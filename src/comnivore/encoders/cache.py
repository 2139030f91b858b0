"""Embeddings kept between runs: one SQLite file a candidate set, one row an input."""

import hashlib
import sqlite3
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from comnivore.arrays import Bools
from comnivore.errors import InputError
from comnivore.storage.cache_folder import cache_folder

_MOST_BYTES_IN_MEMORY = 256 * 2**20
_LOOKUP_ROWS = 500
_LOCK_SECONDS = 600
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")
_SCHEMA = "CREATE TABLE IF NOT EXISTS entries (digest TEXT PRIMARY KEY, checksum INT, vector BLOB)"


class EmbeddingCache:
    """Vectors by their input's digest. `identity` spells out all else that they depend on."""

    def __init__(self, identity: str, dtype: DTypeLike = np.float32) -> None:
        name = hashlib.sha256(identity.encode()).hexdigest()[:32]
        self.path = cache_folder() / "embeddings" / f"{name}.sqlite"
        self._dtype = np.dtype(dtype)

    def fetch(self, digests: Sequence[str]) -> tuple[NDArray[Any], Bools]:
        """A row for each digest, and which were found. With none found, there are no columns."""
        matrix = allocate(len(digests), 0, self._dtype)
        found = np.zeros(len(digests), dtype=bool)
        if not self.path.exists():
            return matrix, found
        with self._recovering(), self._connection() as connection:
            for row, content in _look_up(connection, digests):
                vector = np.frombuffer(content, self._dtype)
                if not matrix.size:
                    matrix = allocate(len(digests), len(vector), self._dtype)
                matrix[row], found[row] = vector, True
        return matrix, found

    def store(self, digests: Sequence[str], matrix: NDArray[Any]) -> None:
        """Keep these rows, all or none, so that an interrupted run resumes from them."""
        contents = [row.tobytes() for row in np.asarray(matrix, self._dtype)]
        entries = [
            (digest, _checksum(digest, content), content)
            for digest, content in zip(digests, contents, strict=True)
        ]
        with self._recovering(), self._connection() as connection:
            connection.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", entries)

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self.path, _LOCK_SECONDS)) as connection, connection:
            connection.text_factory = bytes
            connection.execute("PRAGMA page_size = 32768")
            # A kill still loses nothing, and the checksums catch what a power cut tears.
            connection.execute("PRAGMA synchronous = OFF")
            connection.execute(_SCHEMA)
            yield connection

    @contextmanager
    def _recovering(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise unusable_cache(error) from None
        except sqlite3.DatabaseError as error:
            if not error.sqlite_errorname.startswith(_DAMAGE):
                raise unusable_cache(error) from None
            # The file is damaged beyond single entries. What it held is computed again.
            self.path.unlink(missing_ok=True)


def allocate(rows: int, width: int, dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """A matrix of zeros. A large one is mapped from a file that disappears with it."""
    if rows * width * np.dtype(dtype).itemsize <= _MOST_BYTES_IN_MEMORY:
        return np.zeros((rows, width), dtype)
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=cache_folder()) as file:
            return np.asarray(np.memmap(file, dtype, "w+", shape=(rows, width)))
    except OSError as error:
        raise unusable_cache(error) from None


def unusable_cache(error: Exception) -> InputError:
    """The error for a cache that cannot be read or written."""
    return InputError(
        f"The cache in {cache_folder()} cannot be used: {getattr(error, 'strerror', error)}. "
        "Set COMNIVORE_CACHE to another folder."
    )


def _look_up(connection: sqlite3.Connection, digests: Sequence[str]) -> Iterator[tuple[int, bytes]]:
    """The position and content of each digest that has a sound entry."""
    for start in range(0, len(digests), _LOOKUP_ROWS):
        wanted = digests[start : start + _LOOKUP_ROWS]
        query = f"SELECT * FROM entries WHERE digest IN ({','.join('?' * len(wanted))})"
        entries = {digest: entry for digest, *entry in connection.execute(query, wanted)}
        for row, digest in enumerate(wanted, start):
            checksum, content = entries.get(digest.encode(), (None, None))
            if isinstance(content, bytes) and checksum == _checksum(digest, content):
                yield row, content


def _checksum(digest: str, content: bytes) -> int:
    return zlib.crc32(content, zlib.crc32(digest.encode()))
