import numpy as np
import pytest

from comnivore.data import npz
from comnivore.errors import InputError
from tests.helpers import cells, read_data

X = np.arange(12, dtype=np.float32).reshape(4, 3)


def test_further_arrays_are_columns(tmp_path):
    np.savez(tmp_path / "a.npz", X=X, y=[0, 1, 0, 1], site=[b"a"] * 4, unused=np.array([None]))
    dataset = read_data(tmp_path / "a.npz", columns=["site"])
    assert dataset.rows.parts[0].name == "embedding"
    assert (cells(dataset) == X).all()
    assert dataset.labels.tolist() == [0, 1, 0, 1]
    assert dataset.columns["site"].tolist() == ["a"] * 4


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
@pytest.mark.parametrize("order", "CF")
def test_large_embeddings_are_mapped_and_aligned(tmp_path, monkeypatch, save, order):
    monkeypatch.setattr(npz, "_MAPPED_FROM_BYTES", 0)
    save(tmp_path / "a.npz", X=np.array(X, order=order))
    rows = cells(read_data(tmp_path / "a.npz", need_label=False))
    assert isinstance(rows.base, np.memmap)
    assert rows.flags.aligned
    assert (rows == X).all()


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"features": X}, "no array named 'X'"),
        ({"X": X}, "no column 'y'"),
        ({"X": X[0], "y": [1]}, r"shape \(3,\)"),
        ({"X": X, "y": [1]}, "4 rows, but 'y'"),
        ({"X": X, "y": np.array(list("abab"), dtype=object)}, "Python objects"),
        ({"X": np.where(X == 7, np.inf, X), "y": [0] * 4}, "Row 3 .* infinite"),
    ],
)
def test_bad_arrays_are_named(tmp_path, arrays, message):
    np.savez(tmp_path / "a.npz", **arrays)
    with pytest.raises(InputError, match=message):
        read_data(tmp_path / "a.npz")


def test_a_damaged_file_is_named(write):
    with pytest.raises(InputError, match=r"a\.npz cannot be read"):
        read_data(write("PK", "a.npz"))
