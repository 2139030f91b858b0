import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
STAGES = re.findall(
    r"^\| `([a-z_]+)` \|", (ROOT / "docs/contributing.md").read_text(), re.MULTILINE
)


def test_imports_run_one_way_in_the_order_that_the_docs_give():
    source = ROOT / "src/comnivore"
    assert set(STAGES) == {each.parent.name for each in source.glob("*/__init__.py")}
    backwards = [
        f"{file.relative_to(source)} imports {imported}"
        for place, stage in enumerate(STAGES)
        for file in (source / stage).rglob("*.py")
        for imported in re.findall(r"^ *from comnivore\.(\w+)", file.read_text(), re.MULTILINE)
        if imported in STAGES[place + 1 :]
    ]
    # A result shows itself in a notebook, and imports the page only then.
    assert backwards == ["discovery/result.py imports report"]
