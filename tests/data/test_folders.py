import pandas as pd
import pytest

from comnivore.errors import InputError
from tests.helpers import cells, read_data


def labels_by_file(root, **options):
    dataset = read_data(root, **options)
    return dict(zip((path.name for path in cells(dataset)), dataset.labels, strict=True))


def test_only_images_are_data_and_names_of_files_mean_nothing(put_images):
    root = put_images(
        *("007/latest_1.png", "007/contest.JPG", "NA/train.TIF"),
        *(".DS_Store", "NA/._train.TIF", "NA/Thumbs.db", "NA/.ipynb_checkpoints/a.png"),
        *(".ipynb_checkpoints/b.png", "__MACOSX/NA/c.png", "README.txt"),
    )
    assert labels_by_file(root) == {"contest.JPG": "007", "latest_1.png": "007", "train.TIF": "NA"}


@pytest.mark.parametrize(
    "pattern",
    ["{split}/{label}", "data/{split}_set/{label}", "{split}/{split}/{label}", "{label}/{split}"],
)
@pytest.mark.parametrize(("split", "folder"), [("train", "Train"), ("val", "valid")])
def test_splits_are_not_classes(put_images, pattern, split, folder):
    root = put_images(
        *(
            f"{pattern.format(split=name, label=label)}/{name}-{label}.png"
            for name in ("Train", "valid", "test")
            for label in "ab"
        )
    )
    assert labels_by_file(root, split=split) == {f"{folder}-a.png": "a", f"{folder}-b.png": "b"}


@pytest.mark.parametrize("classes", [["bus", "train"], ["freight_train", "toy_train"]])
def test_a_train_can_be_a_class(put_images, classes):
    root = put_images(*(f"{name}/{name}.png" for name in classes))
    assert read_data(root).labels.tolist() == classes


def test_a_missing_split_is_named(put_images):
    with pytest.raises(InputError, match="none for 'test'"):
        read_data(put_images("train/a/1.png", "val/a/2.png"), split="test")


def test_recurring_lower_folders_are_classes_under_domains(put_images):
    root = put_images("art/cat/1.png", "art/dog/2.png", "photo/cat/3.png", "photo/dog/4.png")
    dataset = read_data(root, columns=["domain"])
    assert dataset.labels.tolist() == ["cat", "dog", "cat", "dog"]
    assert dataset.columns["domain"].tolist() == ["art", "art", "photo", "photo"]
    assert read_data(root, label="domain").labels.tolist() == ["art", "art", "photo", "photo"]


def test_other_lower_folders_belong_to_their_class(put_images):
    root = put_images("ill/p1/1.png", "ill/p2/2.png", "well/p3/3.png")
    dataset = read_data(root, columns=["subfolder"])
    assert dataset.labels.tolist() == ["ill", "ill", "well"]
    assert dataset.columns["subfolder"].tolist() == ["p1", "p2", "p3"]


def test_a_flat_folder_serves_only_where_no_label_is_needed(put_images):
    root = put_images("b.png", "a.png")
    assert cells(read_data(root, need_label=False)) == [root / "a.png", root / "b.png"]
    with pytest.raises(InputError, match="has no labels"):
        read_data(root)


def test_links_are_followed_but_not_in_circles(put_images):
    root = put_images("data/a/1.png", "elsewhere/2.png")
    (root / "data/b").symlink_to(root / "elsewhere")
    (root / "data/a/loop").symlink_to(root / "data")
    assert labels_by_file(root / "data") == {"1.png": "a", "2.png": "b"}


@pytest.mark.parametrize("name", ["metadata.csv", "metadata.jsonl"])
def test_hugging_face_metadata_gives_the_labels(put_images, name):
    root = put_images("train/a.png", "train/b.png", "test/c.png")
    table = pd.DataFrame({"file_name": ["b.png", "a.png"], "label": ["x", "y"], "camera": [1, 2]})
    is_csv = name.endswith("csv")
    text = table.to_csv(index=False) if is_csv else table.to_json(orient="records", lines=True)
    (root / "train" / name).write_text(text)
    for path in (root, root / "train", root / "train" / name):
        assert labels_by_file(path) == {"b.png": "x", "a.png": "y"}
        assert read_data(path).rows.others.to_dict("list") == {"camera": [1, 2]}


def test_roboflows_columns_of_classes_are_one_label(put_images, write):
    root = put_images("train/a.png", "train/b.png", "valid/c.png")
    table = write("filename, cat, dog\na.png, 0, 1\nb.png, 1, 0\n", "train/_classes.csv")
    assert labels_by_file(root) == labels_by_file(table) == {"a.png": "dog", "b.png": "cat"}


@pytest.mark.parametrize("mask", ["{0}/masks/{0}.png", "{0}/images/{0}_mask.png"])
def test_masks_are_no_rows(put_images, mask):
    kept = ["{0}/images/{0}.png", "{0}/masks/other.png", mask]
    root = put_images(*(pattern.format(name) for name in "ab" for pattern in kept))
    assert labels_by_file(root) == {"a.png": "a", "b.png": "b"}


def test_class_folders_of_text_files(tmp_path):
    for name in ("train/pos/1.txt", "train/neg/2.txt", "train/unsup/3.txt", "test/pos/4.txt"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(f"café {name[-5]}\n")
    data = read_data(tmp_path)
    assert cells(data) == ["café 2", "café 1", "café 3"]
    assert data.labels.dropna().tolist() == ["neg", "pos"]


def test_a_class_with_no_image_is_named(put_images, capsys):
    read_data(put_images("a/1.png", "b/2.png", "c/3.raw", "c/4.raw"))
    notes = capsys.readouterr().err
    assert "2 .raw" in notes
    assert "No image was read in 'c'" in notes


def test_a_parquet_files_name_may_give_its_split(tmp_path):
    (tmp_path / "data").mkdir()
    for name in ("train", "test"):
        table = pd.DataFrame({"text": ["a"], "label": [name]})
        table.to_parquet(tmp_path / f"data/{name}-00000-of-00001.parquet")
    assert read_data(tmp_path).labels.tolist() == ["train"]
    assert read_data(tmp_path, split="test").labels.tolist() == ["test"]
