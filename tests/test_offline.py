"""With the models on the disk, a default fit opens no connection."""

import os
import socket
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from PIL import Image

# Python raises an audit event before each use of a socket, whichever library asks for it.
WATCHED_COMMAND = """
import os, socket, sys

def stop_at_the_network(event, arguments):
    looks_up = event.startswith(("socket.getaddr", "socket.gethostby", "socket.getnameinfo"))
    sends = event in ("socket.connect", "socket.sendto", "socket.sendmsg")
    if looks_up or (sends and arguments[0].family in (socket.AF_INET, socket.AF_INET6)):
        print("network:", event, arguments, file=sys.stderr, flush=True)
        os._exit(99)

sys.addaudithook(stop_at_the_network)
from comnivore.cli.main import main
main()
"""


def run(*arguments, watched, **variables):
    start = ["-c", WATCHED_COMMAND] if watched else ["-m", "comnivore"]
    # Offline mode would hide the very calls that this test is about.
    environment = {name: value for name, value in os.environ.items() if "_OFFLINE" not in name}
    command = [sys.executable, *start, *map(str, arguments)]
    return subprocess.run(command, env=environment | variables, capture_output=True, text=True)


def images(folder, seed):
    noise = np.random.default_rng(seed).integers(256, size=(10, 4, 4, 3), dtype=np.uint8)
    for number, pixels in enumerate(noise):
        Image.fromarray(pixels).resize((224, 224)).save(folder / f"{number}.png")
    return labelled(folder, image=[f"{number}.png" for number in range(10)])


def texts(folder, seed):
    words = ["fine", "dull"] * 5
    return labelled(folder, text=[f"A {w} film, part {seed}.{i}" for i, w in enumerate(words)])


def labelled(folder, **column):
    pd.DataFrame(column | {"label": ["cat", "dog"] * 5}).to_csv(folder / "data.csv", index=False)
    return folder / "data.csv"


@pytest.mark.parametrize("write", [images, texts])
def test_a_default_fit_opens_no_connection(write, tmp_path):
    pytest.importorskip("onnxruntime")
    download = run("fit", write(tmp_path, seed=0), "--out", tmp_path / "first", watched=False)
    assert download.returncode == 0, download.stderr
    # These inputs are not in the cache, so every model is loaded and run again.
    result = run("fit", write(tmp_path, seed=1), "--out", tmp_path / "second", watched=True)
    assert result.returncode == 0, result.stderr


def test_the_watch_sees_a_download(tmp_path):
    pytest.importorskip("onnxruntime")
    with socket.create_server(("127.0.0.1", 0)) as server:
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{server.getsockname()[1]}"}
        empty = {"HF_HUB_CACHE": str(tmp_path / "hub")}
        data = texts(tmp_path, seed=0)
        result = run("fit", data, "--out", tmp_path / "model", watched=True, **hub, **empty)
    assert result.returncode == 99
    assert "network:" in result.stderr
