import pytest

from comnivore.data.dataset import Request, read_blocks
from comnivore.errors import InputError
from tests.helpers import cells, read_data

TABLE = "ID, Age ,Site,Label\n1,30,007,None\n2,40,7,NA\n3,50,7,\n"


def read_dataset(path, **request):
    (dataset,) = read_blocks(path, Request(**request))
    return dataset


def test_named_columns_keep_their_text_and_are_no_features(write):
    dataset = read_data(write(TABLE), columns=["site"], ignore=["id"])
    assert cells(dataset).to_dict("list") == {"Age": [30, 40, 50]}
    assert dataset.columns.to_dict("list") == {"site": ["007", "7", "7"]}
    assert dataset.labels.fillna("").tolist() == ["None", "NA", ""]


def test_for_a_fitted_model_groups_stay_features_and_categories_stay_text(write):
    path = write("site,grade,text\n1,1.50,a\n2,NA,b\n")
    dataset = read_dataset(path, need_label=False, columns=["site"], inputs=["site"])
    assert dataset.labels is None
    assert list(dataset.X) == ["site", "grade", "text"]
    assert dataset.X["grade"].tolist() == ["1.50", "NA"]


def test_optional_columns_are_read_where_they_exist(write):
    dataset = read_dataset(write(TABLE), optional=["site", "ward"])
    assert (list(dataset.columns), list(dataset.X)) == (["site"], ["ID", "Age"])
    assert "no column 'ward'" in dataset.notes[0]


def test_a_text_that_reads_null_is_a_text(write):
    dataset = read_data(write("id,Text,label\n1,null,a\n2,,b\n3,007,a\n"))
    assert (cells(dataset), list(dataset.rows.others)) == (["null", "", "007"], ["id"])


def test_image_paths_are_relative_to_the_table_however_they_are_spelled(put_images, write):
    names = ["pics/a.png", "pics/b c.png", "pics/cafe\u0301.png"]
    root = put_images(*names)
    typed = ["pics\\a.png", str(root / "pics/b c.png"), "./pics/caf\u00e9.png"]
    dataset = read_data(write("image,label\n" + "".join(f"{cell},x\n" for cell in typed)))
    assert all(map(lambda path, name: path.samefile(root / name), cells(dataset), names))


def test_a_single_image_is_one_row(put_images):
    path = put_images("a.JPG") / "a.JPG"
    assert cells(read_data(path, need_label=False)) == [path]


def test_what_the_reader_left_out_is_noted(write):
    notes = read_dataset(write("Survey\nx,label\n1,größer\n", encoding="cp1252")).notes
    assert "Windows-1252" in notes[0]
    assert "line 2 as the header" in notes[1]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("a,b\n1,2\n", {}, "no column 'label'.*--label"),
        (TABLE, {"label": "y"}, "no column 'y'"),
        (TABLE, {"columns": ["sit"]}, "Did you mean 'Site'"),
        (TABLE, {"ignore": ["weight"]}, "no column 'weight'"),
        ("image,label\na.png,x\n,y\n", {}, "Row 2 has no image"),
    ],
)
def test_bad_input_is_named(write, text, options, message):
    with pytest.raises(InputError, match=message):
        read_data(write(text), **options)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"no file or folder at .*gone\.csv"):
        read_dataset(tmp_path / "gone.csv")
