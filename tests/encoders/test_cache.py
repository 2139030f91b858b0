import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

from comnivore.encoders import cache as cache_module
from comnivore.encoders.cache import EmbeddingCache
from comnivore.errors import InputError

VECTORS = np.random.default_rng(0).normal(size=(1200, 8)).astype(np.float32)
DIGESTS = [f"{row:x}" for row in range(len(VECTORS))]


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("COMNIVORE_CACHE", str(tmp_path))
    return EmbeddingCache("an encoder")


def test_rows_come_back_in_the_order_asked_for(cache):
    cache.store(DIGESTS, VECTORS)
    matrix, found = cache.fetch([*DIGESTS[::-1], "unknown", DIGESTS[3]])
    assert np.flatnonzero(~found).tolist() == [1200]
    np.testing.assert_array_equal(matrix[found], [*VECTORS[::-1], VECTORS[3]])


def test_identities_do_not_share_entries(cache):
    cache.store(DIGESTS, VECTORS)
    assert not EmbeddingCache("another encoder").fetch(DIGESTS)[1].any()


def test_a_damaged_entry_is_missing_until_it_is_stored_again(cache):
    cache.store(DIGESTS, VECTORS)
    with closing(sqlite3.connect(cache.path)) as connection, connection:
        connection.execute("UPDATE entries SET vector = zeroblob(32) WHERE digest = '5'")
    assert np.flatnonzero(~cache.fetch(DIGESTS)[1]).tolist() == [5]
    cache.store(["5"], VECTORS[5:6])
    np.testing.assert_array_equal(cache.fetch(DIGESTS)[0], VECTORS)


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: content[: len(content) // 2],
        lambda content: b"rubbish" * 999,
        lambda content: content[:40_000] + bytes(len(content) - 40_000),
        lambda content: content.replace(b"checksum", b"chec\xffsum").replace(b"digest", b"digits"),
    ],
)
def test_a_damaged_file_gives_no_wrong_row_and_recovers(cache, damage):
    cache.store(DIGESTS, VECTORS)
    cache.path.write_bytes(damage(cache.path.read_bytes()))
    matrix, found = cache.fetch(DIGESTS)
    assert all((matrix[row] == VECTORS[row]).all() for row in np.flatnonzero(found))
    cache.store(DIGESTS, VECTORS)
    np.testing.assert_array_equal(cache.fetch(DIGESTS)[0], VECTORS)


def test_runs_can_share_a_cache(cache):
    def run(_):
        own = EmbeddingCache("an encoder")
        for start in range(0, 1200, 100):
            own.store(DIGESTS[start : start + 100], VECTORS[start : start + 100])
        return own.fetch(DIGESTS)[0]

    with ThreadPoolExecutor(3) as pool:
        for matrix in pool.map(run, range(3)):
            np.testing.assert_array_equal(matrix, VECTORS)


def test_a_large_result_is_mapped_from_a_file_that_leaves_no_trace(cache, tmp_path, monkeypatch):
    monkeypatch.setattr(cache_module, "_MOST_BYTES_IN_MEMORY", 1000)
    cache.store(DIGESTS, VECTORS)
    matrix, _ = cache.fetch(DIGESTS)
    assert isinstance(matrix.base, np.memmap)
    np.testing.assert_array_equal(matrix, VECTORS)
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [cache.path]


def test_a_cache_that_cannot_be_written_says_how_to_move_it(cache, tmp_path):
    (tmp_path / "embeddings").touch()
    with pytest.raises(InputError, match="Set COMNIVORE_CACHE"):
        cache.store(DIGESTS, VECTORS)
