"""A new kind of part, from outside the package: one class, and one line that registers it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

import comnivore
from comnivore.features.candidate_sets import CandidateSet
from comnivore.kinds import registry
from comnivore.kinds.kind import Kind
from comnivore.storage.records import Record
from tests.cli.conftest import run_command


@dataclass(frozen=True)
class Spectrum:
    bins: int

    def encode(self, sounds):
        return np.abs(np.fft.rfft(sounds))[:, : self.bins].astype(np.float32)


class Sound(Kind):
    name, noun = "sound", "sounds"
    records = (Record("spectrum", Spectrum, "bins"),)

    def read(self, values, folder):
        return [[float(sample) for sample in cell.split()] for cell in values]

    def candidate_sets(self, parts, settings, training):
        return [CandidateSet("spectrum", (parts[0].name,), Spectrum(16))]


@pytest.fixture(autouse=True)
def registered():
    registry.register(Sound())
    yield
    registry.KINDS.pop("sound", None)


def recordings(agreement, seed):
    """A faint tone is the label, and a loud hum goes with it so often."""
    rng, time = np.random.default_rng(seed), np.linspace(0, 2 * np.pi, 32, endpoint=False)
    label = rng.integers(2, size=1500)
    hum = label == (rng.random(1500) < agreement)
    waves = np.outer(0.9 * label, np.sin(9 * time)) + np.outer(3 * hum, np.sin(2 * time))
    sounds = [" ".join(map(str, wave.round(2))) for wave in rng.normal(waves)]
    return pd.DataFrame({"sound": sounds, "age": rng.normal(label), "label": label})


def test_it_is_fitted_searched_for_shortcuts_saved_and_loaded(tmp_path):
    train, against = recordings(0.93, 0), recordings(0, 1)
    model = comnivore.ComnivoreClassifier(feature="age").fit(
        train.drop(columns="label"), train["label"]
    )
    assert model.shortcuts_["outcome"].tolist() == ["treated"]
    assert model.score(against, against["label"]) > 0.85
    model.save(tmp_path)
    assert "sounds" in (tmp_path / "report.html").read_text()
    np.testing.assert_array_equal(
        comnivore.load(tmp_path).predict_proba(against), model.predict_proba(against)
    )
    del registry.KINDS["sound"]
    with pytest.raises(comnivore.InputError, match=r"does not know .*spectrum"):
        comnivore.load(tmp_path)


def test_the_commands_and_the_baselines_take_it(tmp_path):
    (rows := recordings(0.5, 0).assign(site=np.arange(1500) % 2)).to_csv(
        tmp_path / "rows.csv", index=False
    )
    run_command(
        "fit",
        tmp_path / "rows.csv",
        "--method",
        "groupdro",
        "--env",
        "site",
        "--out",
        tmp_path / "model",
    )
    predicted = run_command("predict", tmp_path / "model", tmp_path / "rows.csv").csv["prediction"]
    assert np.mean(predicted == rows["label"].astype(str)) > 0.8
