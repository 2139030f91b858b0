import pytest

from comnivore.errors import InputError
from comnivore.storage.files import check_output_file, write_atomically


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    def interrupted():
        with write_atomically(tmp_path / "a.csv") as partial:
            partial.write_text("new")
            raise KeyboardInterrupt

    (tmp_path / "a.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_write_goes_through_a_link_and_keeps_a_file_private(tmp_path):
    (tmp_path / "real.csv").touch(mode=0o600)
    (tmp_path / "link.csv").symlink_to("real.csv")
    with write_atomically(tmp_path / "link.csv") as partial:
        partial.write_text("new")
    assert (tmp_path / "real.csv").read_text() == "new"
    assert (tmp_path / "real.csv").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("data.csv", "part of the input"),
        ("link.csv", "part of the input"),
        ("model/model.json", "part of the input"),
        ("model", "is a folder"),
        ("data.csv/out.csv", "cannot be written"),
    ],
)
def test_a_bad_output_is_refused_before_the_work(tmp_path, name, message):
    (tmp_path / "model").mkdir()
    (tmp_path / "model/model.json").touch()
    (tmp_path / "data.csv").touch()
    (tmp_path / "link.csv").symlink_to("data.csv")
    inputs = [tmp_path / "data.csv", tmp_path / "model"]
    check_output_file(tmp_path / "new/out.csv", inputs)
    with pytest.raises(InputError, match=message):
        check_output_file(tmp_path / name, inputs)
