import io
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from comnivore.cli.main import main


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def csv(self):
        return pd.read_csv(io.StringIO(self.out), dtype={"prediction": str}, na_filter=False)


def run_command(*arguments, code=0):
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as stop:
        main([str(argument) for argument in arguments])
    assert stop.value.code == code, err.getvalue()
    return Result(code, out.getvalue(), err.getvalue())


@pytest.fixture(scope="session")
def run():
    return run_command


@pytest.fixture(scope="session")
def refusal():
    """Runs a command that must fail, and gives its one line."""

    def refuse(*arguments):
        result = run_command(*arguments, code=1)
        assert result.out == ""
        (line,) = result.err.splitlines()
        return line

    return refuse


def patients(slopes, seed):
    """`dose` causes the label; `ward` follows it by a slope that differs between hospitals."""
    rng = np.random.default_rng(seed)
    site = np.repeat(np.arange(len(slopes)), 200)
    dose, noise, blur = rng.normal(size=(3, len(site)))
    ill = dose + noise / 2 > 0
    return pd.DataFrame(
        {
            "dose": dose,
            "ward": np.array(slopes)[site] * (2 * ill - 1) + blur,
            "smoker": rng.choice(["yes", "no"], len(site)),
            "hospital": [f"h{k}" for k in site],
            "label": np.where(ill, "[red]ill", "None"),
        }
    )


@pytest.fixture(scope="session")
def clinic(tmp_path_factory):
    """train.csv, test.csv from a hospital where `ward` reverses, and a model."""
    folder = tmp_path_factory.mktemp("clinic")
    patients([3, 1.5, 0.5], 0).to_csv(folder / "train.csv", index=False)
    patients([-3], 1).to_csv(folder / "test.csv", index=False)
    run_command("fit", folder / "train.csv", "--env", "hospital", "--out", folder / "model")
    return folder


@pytest.fixture
def bars(tmp_path):
    """Class folders of noisy bars."""
    rng = np.random.default_rng(0)
    for name in ("flat", "upright"):
        (tmp_path / "bars" / name).mkdir(parents=True)
        for number in range(20):
            pixels = rng.integers(0, 60, (16, 16, 3), dtype=np.uint8)
            pixels[6:10] = 255
            image = Image.fromarray(pixels if name == "flat" else pixels.transpose(1, 0, 2))
            image.save(tmp_path / "bars" / name / f"{number:02}.png")
    return tmp_path / "bars"
