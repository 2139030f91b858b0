"""However the work is split, spread or cut short, the predictions are the same."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest
from distributed import Client, LocalCluster

from comnivore import ComnivoreClassifier
from comnivore.encoders.networks import Int8Network

LABELS = ["a", "b"] * 10
VIEWS = ["original", "subject+zoom"]
LOOPBACK = {
    "host": "127.0.0.1",
    "dashboard_address": None,
    "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
}


@pytest.fixture
def fit(tiny_model, photos):
    def fit(views=VIEWS, cluster=None):
        model = ComnivoreClassifier(encoder=tiny_model("dinov2"), view=views, cluster=cluster)
        return model.fit(photos, LABELS)

    return fit


def test_a_row_is_predicted_the_same_alone_as_in_any_batch(fit, photos, empty_cache):
    model = fit()
    together = model.predict_proba(photos)
    for rows in ([5], [19, 5, 5, 0], range(3, 14)):
        shutil.rmtree(empty_cache / "embeddings")
        found = model.predict_proba([photos[row] for row in rows])
        np.testing.assert_allclose(found, together[rows], rtol=1e-9)


def test_two_workers_give_the_local_predictions_though_one_is_killed(
    fit, photos, empty_cache, tmp_path, monkeypatch
):
    this_process, tombstone = os.getpid(), tmp_path / "tombstone"

    def kill_one_worker(image):
        if os.getpid() != this_process:
            with suppress(FileExistsError):
                tombstone.touch(exist_ok=False)
                os.kill(os.getpid(), signal.SIGKILL)
        return image

    views = [*VIEWS, kill_one_worker]
    expected = fit(views).predict_proba(photos)
    shutil.rmtree(empty_cache / "embeddings")
    with LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as cluster:
        model = fit(views, cluster.scheduler_address)
        assert tombstone.exists()
        shutil.rmtree(empty_cache / "embeddings")
        monkeypatch.delattr(Int8Network, "run")  # so that only the workers can encode
        with Client(cluster, set_as_default=False) as client:
            found = model.set_params(cluster=client).predict_proba(photos)
    np.testing.assert_array_equal(found, expected)


STOPPED_AFTER_ONE_BLOCK = """
import signal, sys
from comnivore.encoders.cache import EmbeddingCache
from comnivore.cli.main import main

def store_then_stop(*arguments, store=EmbeddingCache.store):
    store(*arguments)
    signal.raise_signal(int(sys.argv[1]))

EmbeddingCache.store = store_then_stop
main(sys.argv[2:])
"""


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill"])
def test_a_stopped_run_resumes(fit, photos, encoded, empty_cache, tmp_path, stop):
    model = fit(["original"])
    model.save(tmp_path / "model")
    expected = model.predict_proba(photos)
    shutil.rmtree(empty_cache / "embeddings")
    encoded.clear()
    predict = ["predict", "model", "photos", "--out", "out.csv"]
    command = [sys.executable, "-c", STOPPED_AFTER_ONE_BLOCK, str(stop.value), *predict]
    stopped = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert stopped.returncode != 0
    assert not stopped.stderr.strip()
    assert not (tmp_path / "out.csv").exists()
    np.testing.assert_array_equal(model.predict_proba(photos), expected)
    assert 0 < len(encoded) < len(photos)
