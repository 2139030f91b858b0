import itertools
import json
import os
import random
import signal
import sys
import time
from dataclasses import dataclass
from typing import Any

import numpy as np
import pytest

from comnivore.errors import InputError
from comnivore.storage import folder as storage
from comnivore.storage.folder import check_destination
from comnivore.storage.manifest import FORMAT_VERSION
from comnivore.storage.records import Record
from comnivore.storage.supplied import Supplied

needs_fork = pytest.mark.skipif(sys.platform != "linux", reason="Saves in a forked process.")


@dataclass(frozen=True)
class Box:
    content: Any


RECORDS = [Record("test box", Box, holds="content")]


def save_model(folder, value, *extra_files):
    storage.save_model(folder, value, RECORDS, *extra_files)


def load_model(folder, supplied=()):
    return storage.load_model(folder, RECORDS, supplied)


def save_numbered(folder, number):
    save_model(folder, Box(np.full(50_000, number)), {"report.html": str(number)})


def whole_model_number(folder):
    (number,) = np.unique(load_model(folder).content)
    report = folder / "report.html"
    assert not report.exists() or report.read_text() == str(number)
    return number


def fork(work):
    if (child := os.fork()) == 0:
        try:
            work()
            os._exit(0)
        finally:
            os._exit(1)
    return child


def exit_code(child):
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def edit_manifest(folder, **changes):
    path = folder / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_every_kind_of_value_comes_back(tmp_path):
    plain = {"z": (None, True, 2**70, 0.1, -np.inf, "größer"), "part": Box({"array": "0"})}
    arrays = (np.arange(6.0).reshape(2, 3).T, np.arange(9)[::2], np.array(True), np.empty((0, 2)))
    save_model(tmp_path / "m", Box((plain, arrays)))
    loaded_plain, loaded_arrays = load_model(tmp_path / "m").content
    assert list(loaded_plain.items()) == list(plain.items())
    for loaded, array in zip(loaded_arrays, arrays, strict=True):
        np.testing.assert_array_equal(loaded, array, strict=True)
    assert np.isfortran(loaded_arrays[0])


@pytest.mark.parametrize("value", [object(), np.array([None]), {1: 2}])
def test_nothing_is_pickled(tmp_path, value):
    with pytest.raises(TypeError, match="no record"):
        save_model(tmp_path / "m", Box(value))
    assert not any(tmp_path.iterdir())


def test_a_class_and_its_fields_can_be_renamed_without_changing_the_format(tmp_path):
    @dataclass
    class Crate:
        load: Any

    save_model(tmp_path, Box(7))
    assert storage.load_model(tmp_path, [Record("test box", Crate, holds="load")]) == Crate(7)
    assert json.loads((tmp_path / "model.json").read_text())["model"] == {
        "type": "test box",
        "holds": 7,
    }


def test_a_users_function_is_passed_again(tmp_path):
    save_model(tmp_path, Box(Supplied.of(abs)))
    assert load_model(tmp_path, [abs]).content(-2) == 2
    assert load_model(tmp_path, {"abs": str}).content(-2) == "-2"
    with pytest.raises(InputError, match="Pass 'abs'"):
        load_model(tmp_path)
    with pytest.raises(InputError, match="both named '<lambda>'"):
        save_model(tmp_path, Box((Supplied.of(lambda: 1), Supplied.of(lambda: 2))))


@needs_fork
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_100_kills_at_random_moments_leave_a_whole_model(tmp_path):
    folder, chance = tmp_path / "m", random.Random(0)
    save_numbered(folder, 0)
    for _ in range(100):
        child = fork(lambda: all(save_numbered(folder, n) is None for n in itertools.count(1)))
        time.sleep(chance.uniform(0, 0.02))
        os.kill(child, signal.SIGKILL)
        assert exit_code(child) == -signal.SIGKILL
        whole_model_number(folder)
    save_numbered(folder, 0)
    assert len(list(folder.iterdir())) == 3


@needs_fork
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("old", [None, 1])
def test_a_kill_before_each_step_leaves_the_old_model_or_the_new(tmp_path, old):
    def save_until(step):
        steps = itertools.count()

        def stop(event, _):
            if event in ("open", "os.rename", "os.remove", "os.rmdir") and next(steps) == step:
                os._exit(9)

        sys.addaudithook(stop)
        save_numbered(tmp_path / str(step) / "m", 2)

    seen = []
    for step in itertools.count():
        folder = tmp_path / str(step) / "m"
        if old:
            save_numbered(folder, old)
        code = exit_code(fork(lambda step=step: save_until(step)))
        seen.append(whole_model_number(folder) if folder.exists() else None)
        save_numbered(folder, 3)
        assert len(list(folder.parent.rglob("*"))) == 4
        if code != 9:
            break
    assert (code, [number for number, _ in itertools.groupby(seen)]) == (0, [old, 2])


@needs_fork
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_full_disk_changes_nothing(tmp_path):
    def save_without_room():
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
        for name in ("old", "new"):
            with pytest.raises(InputError, match="could not be saved"):
                save_numbered(tmp_path / name, 2)

    save_numbered(tmp_path / "old", 1)
    before = sorted(tmp_path.rglob("*"))
    assert exit_code(fork(save_without_room)) == 0
    assert sorted(tmp_path.rglob("*")) == before
    assert whole_model_number(tmp_path / "old") == 1


def test_the_users_files_stay_and_a_stale_report_goes(tmp_path):
    save_numbered(tmp_path, 1)
    (tmp_path / "weights-mine.safetensors").write_text("mine")
    save_model(tmp_path, Box(2))
    assert not (tmp_path / "report.html").exists()
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(InputError, match="which is yours"):
        save_numbered(tmp_path, 3)
    for name in ("weights-mine.safetensors", "report.html"):
        assert (tmp_path / name).read_text() == "mine"


@pytest.mark.parametrize(
    ("name", "message"),
    [(".", "not a model"), ("model.json", "is a file"), ("model.json/m", "cannot be written")],
)
def test_only_a_model_is_ever_replaced(tmp_path, name, message):
    (tmp_path / "model.json").write_text('{"format": "layers-model"}')
    with pytest.raises(InputError, match=message):
        check_destination(tmp_path / name)
    with pytest.raises(InputError, match=message):
        save_numbered(tmp_path / name, 1)


DAMAGE = {
    "no weights": lambda folder: next(folder.glob("weights*")).unlink(),
    "cut weights": lambda folder: os.truncate(next(folder.glob("weights*")), 100),
    "no manifest": lambda folder: (folder / "model.json").unlink(),
    "cut manifest": lambda folder: os.truncate(folder / "model.json", 50),
    "edited tree": lambda folder: edit_manifest(folder, model={"type": "os.system"}),
    "weights elsewhere": lambda folder: edit_manifest(folder, weights="../other"),
    "no version": lambda folder: edit_manifest(folder, format_version=None),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_model_says_so_and_can_be_replaced(tmp_path, damage):
    save_numbered(tmp_path, 1)
    damage(tmp_path)
    with pytest.raises(InputError, match="is damaged"):
        load_model(tmp_path)
    save_numbered(tmp_path, 2)
    assert whole_model_number(tmp_path) == 2


def test_a_newer_model_asks_for_an_upgrade(tmp_path):
    save_numbered(tmp_path, 1)
    with pytest.raises(InputError, match=r"does not know .*test box"):
        storage.load_model(tmp_path, [])
    edit_manifest(tmp_path, format_version=FORMAT_VERSION + 1)
    with pytest.raises(InputError, match="newer Comnivore"):
        load_model(tmp_path)


def test_what_is_no_model_is_named(tmp_path):
    with pytest.raises(InputError, match="not a Comnivore model"):
        load_model(tmp_path)
    with pytest.raises(InputError, match="no model folder"):
        load_model(tmp_path / "gone")
