"""The format is what its page says it is, and the kept models cover all of it."""

import re
from pathlib import Path

from comnivore.estimators.saved import records
from comnivore.storage.manifest import FORMAT_VERSION

ROOT = Path(__file__).parents[2]


def test_the_manual_lists_every_type_with_its_keys():
    table = (
        (ROOT / "docs/model-format.md").read_text().partition("## Records")[2].partition("\n## ")[0]
    )
    rows = re.findall(r"^\| `([a-z ]+)` \|([^|]*)\|", table, re.MULTILINE)
    listed = {name: re.findall(r"`(\w+)`", keys) for name, keys in rows}
    assert listed == {record.type: list(record.attributes) for record in records()}


def test_a_model_with_every_type_is_kept():
    kept = ROOT.glob(f"tests/saved_models/version_{FORMAT_VERSION}/*/model.json")
    types = set(re.findall(r'"type": "(.*)"', "".join(path.read_text() for path in kept)))
    assert {record.type for record in records()} <= types
