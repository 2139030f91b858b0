import pytest

from tests.helpers import cells, read_data

SPLITS = ["train", "val", "test"]


@pytest.mark.parametrize(("place", "split"), list(enumerate(SPLITS)))
def test_waterbirds(put_images, write, place, split):
    files = ["001.Albatross/a.jpg", "002.Crow/b.jpg", "002.Crow/c.jpg"]
    root = put_images(*files)
    rows = [f"{n},{file},{n % 2},{n},{int(n > 0)},/o/ocean.jpg" for n, file in enumerate(files)]
    table = write(
        "\n".join(["img_id,img_filename,y,split,place,place_filename", *rows]), "metadata.csv"
    )
    for path in (root, table):
        dataset = read_data(path, split=split, columns=["place", "background"])
        assert cells(dataset) == [root / files[place]]
        assert dataset.labels.tolist() == ["010"[place]]
        assert dataset.columns.to_numpy().tolist() == [["011"[place]] * 2]


def test_celeba_is_joined_on_the_image(put_images, write):
    root = put_images(*(f"img_align_celeba/00000{n}.jpg" for n in (1, 2, 3)))
    attributes = "image_id,Blond_Hair,Male\n000001.jpg,1,-1\n000002.jpg,-1,1\n000003.jpg,1,1\n"
    write(attributes, "list_attr_celeba.csv")
    write(
        "image_id,partition\n000003.jpg,0\n000001.jpg,2\n000002.jpg,0\n", "list_eval_partition.csv"
    )
    dataset = read_data(root, columns=["male"])
    assert cells(dataset) == [root / f"img_align_celeba/00000{n}.jpg" for n in (2, 3)]
    assert dataset.labels.tolist() == ["-1", "1"]
    assert dataset.columns["male"].tolist() == ["1", "1"]
    assert read_data(root, label="Male", split="test").labels.tolist() == ["-1"]


@pytest.mark.parametrize(
    ("split", "expected"), [("train", [0, 6]), ("val", [2, 3]), ("test", [4, 5])]
)
def test_camelyon_holds_out_whole_hospitals(put_images, write, split, expected):
    centres_and_splits = [(0, 0), (0, 1), (1, 0), (1, 1), (2, 0), (2, 1), (4, 0)]
    rows = [f"{n},00{n},4,32,64,{n % 2},9,{c},{s}" for n, (c, s) in enumerate(centres_and_splits)]
    write(
        "\n".join([",patient,node,x_coord,y_coord,tumor,slide,center,split", *rows]), "metadata.csv"
    )
    files = [
        f"patches/patient_00{n}_node_4/patch_patient_00{n}_node_4_x_32_y_64.png" for n in expected
    ]
    root = put_images(*files)
    dataset = read_data(root, split=split, columns=["hospital", "patient"])
    assert cells(dataset) == [root / file for file in files]
    assert dataset.labels.tolist() == [str(n % 2) for n in expected]
    assert dataset.columns["hospital"].tolist() == [str(centres_and_splits[n][0]) for n in expected]


@pytest.mark.parametrize("metadata", ["file,licence\n1.png,free\n", "Taken in May.\n", ""])
def test_another_metadata_file_leaves_class_folders_alone(put_images, write, metadata):
    write(metadata, "metadata.csv")
    assert read_data(put_images("a/1.png", "b/2.png")).labels.tolist() == ["a", "b"]


@pytest.mark.parametrize("folders", [("", "", ""), ("Anno/", "Eval/", "Img/")])
def test_celeba_as_its_authors_give_it(put_images, write, folders):
    attributes, splits, images = folders
    root = put_images(f"{images}img_align_celeba/1.jpg", f"{images}img_align_celeba/2.jpg")
    for folder in folders:
        (root / folder).mkdir(exist_ok=True)
    write("2\nBlond_Hair Male \n1.jpg  1 -1\n2.jpg -1  1\n", f"{attributes}list_attr_celeba.txt")
    write("1.jpg 2\n2.jpg 0\n", f"{splits}list_eval_partition.txt")
    dataset = read_data(root)
    assert cells(dataset) == [root / f"{images}img_align_celeba/2.jpg"]
    assert dataset.labels.tolist() == ["-1"]
