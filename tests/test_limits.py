import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from comnivore import limits

WITH_HELPERS = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
UNDER_A_CAP = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9, 2 * 10**9))
from comnivore.errors import InputError
from tests.helpers import read_data, training_set
for path in sys.argv[1:]:
    try:
        dataset = read_data(path)
        training_set(dataset.rows, dataset.labels)
    except InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap.")
def test_input_past_each_limit_is_refused_under_a_memory_cap(tmp_path):
    wide = limits.COLUMNS + 1
    Image.new("1", (12_000, limits.PIXELS // 12_000 + 1)).save(tmp_path / "large.png")
    Image.new("1", (20_000, 10_000)).save(tmp_path / "huge.png")
    tables = {
        "pixels.csv": "image,label\nlarge.png,a\nhuge.png,b\n",
        "columns.csv": ",".join(f"c{n}" for n in range(wide)) + "\n" + ",".join("1" * wide),
        "classes.csv": "x,label\n" + "".join(f"1,c{n}\n" for n in range(limits.CLASSES + 1)),
        "text.csv": "text,label\n" + "x" * (limits.TEXT_LENGTH + 1) + ",a\nshort,b\n",
        "line.csv": "text,label\n" + "x" * (20 * limits.TEXT_LENGTH),
    }
    for name, text in tables.items():
        (tmp_path / name).write_text(text)
    np.savez(tmp_path / "columns.npz", X=np.zeros((2, wide)), y=[0, 1])
    command = [sys.executable, "-c", UNDER_A_CAP, *tables, "columns.npz"]
    result = subprocess.run(
        command, cwd=tmp_path, env=WITH_HELPERS, capture_output=True, text=True, check=True
    )
    stated = [
        limits.PIXELS,
        limits.COLUMNS,
        limits.CLASSES,
        *[limits.TEXT_LENGTH] * 2,
        limits.COLUMNS,
    ]
    for message, limit in zip(result.stdout.splitlines(), stated, strict=True):
        assert f" {limit:,}" in message
    assert "Warning" not in result.stderr
