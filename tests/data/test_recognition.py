"""Texts and images are found under any name, or the doubt is put to the user."""

import pandas as pd
import pytest

from comnivore.errors import InputError
from tests.helpers import cells, read_data, rows_of

ROWS = range(24)
PROSE = [f"the soup at table {row} was rather cold" for row in ROWS]
NAMES = [f"Ann Lee{row}, {row} Elm Road" for row in ROWS]
IDS = [f"f{row}a" for row in ROWS]


def listing(write, **columns):
    return write(pd.DataFrame({**columns, "label": "x"}).to_csv(index=False))


@pytest.mark.parametrize("texts", [PROSE, NAMES, [f"湯が冷たい{row}" for row in ROWS]])
def test_a_lone_column_of_texts_is_announced(texts):
    rows = rows_of(pd.DataFrame({"idx": ROWS, "sentence": texts}))
    assert (rows.cells("sentence"), list(rows.others)) == (texts, ["idx"])
    assert rows.notes == ("Read the column 'sentence' as texts.",)


@pytest.mark.parametrize("other", [["food", "staff"] * 12, PROSE])
def test_prose_beside_categories_or_more_prose_is_a_question(other):
    with pytest.raises(InputError, match=r"'review' seems to hold texts.*--text"):
        rows_of(pd.DataFrame({"review": PROSE, "other": other}))


@pytest.mark.parametrize(("texts", "other"), [(PROSE, [0.5, 2] * 12), (NAMES, ["a", "b"] * 12)])
def test_remarks_beside_numbers_and_names_beside_features_get_a_note(texts, other):
    rows = rows_of(pd.DataFrame({"remark": texts, "other": other}))
    assert [part.kind.name for part in rows.parts] == ["table"]
    assert "--text" in rows.notes[0]


def test_long_categories_stay_categories():
    rows = rows_of(pd.DataFrame({"answer": ["I do not agree at all", "I quite agree"] * 12}))
    assert (rows.parts[0].kind.name, rows.notes) == ("table", ())


@pytest.mark.parametrize("ids", [IDS, list(ROWS)])
def test_ids_alone_are_refused(write, ids):
    with pytest.raises(InputError, match=r"nothing to learn from.*'id'.*--image"):
        read_data(listing(write, id=ids))


@pytest.mark.parametrize("ids", [IDS, list(ROWS)])
@pytest.mark.parametrize(
    ("written", "stored"),
    [
        ("{}", "{}.png"),
        ("{}", "train/{}.JPG"),
        ("{}.png", "train/train/{}.png"),
        ("cat/{}.png", "images/cat/{}.png"),
        ("/data/upload/1/{}.png", "upload/1/{}.png"),
        ("C:\\photos\\{}.png", "photos/{}.png"),
    ],
)
def test_a_lone_column_of_images_is_found(put_images, write, ids, written, stored):
    root = put_images(*map(stored.format, ids), "test/other.png")
    data = read_data(listing(write, id=list(map(written.format, ids))))
    assert cells(data) == [root / stored.format(each) for each in ids]
    assert data.rows.notes == ("Read the column 'id' as images.",)


def test_images_beside_features_are_a_question(put_images, write):
    put_images(*(f"train/{each}.png" for each in IDS))
    path = listing(write, id=IDS, age=[30, 40] * 12)
    with pytest.raises(InputError, match=r"'id' seems to hold images.*--image.*--ignore"):
        read_data(path)
    assert list(cells(read_data(path, ignore=["id"]))) == ["age"]


def test_a_name_in_two_subfolders_is_refused(put_images, write):
    put_images("train/a.png", "test/a.png")
    with pytest.raises(
        InputError, match=r"could mean any of 'test/a.png', 'train/a.png'.*--images"
    ):
        read_data(listing(write, image=["a"]))


def test_no_lookalike_stands_in_for_one_missing_image(put_images, write):
    root = put_images("a.png", "thumbnails/b.png")
    assert cells(read_data(listing(write, image=["a.png", "b.png"])))[1] == root / "b.png"


def test_images_stored_in_a_table(put_images):
    root = put_images("a.png", "b.png")
    stored = [{"bytes": (root / "a.png").read_bytes(), "path": "x.png"}]
    stored += [{"bytes": None, "path": "b.png"}]
    pd.DataFrame({"img": stored, "label": [0, 1]}).to_parquet(root / "rows.parquet")
    assert cells(read_data(root / "rows.parquet")) == [stored[0]["bytes"], root / "b.png"]
    assert rows_of(stored).cells("image")[0] == stored[0]["bytes"]
