import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
SOURCE = ROOT / "src/comnivore"
STAGES = re.findall(
    r"^\| `([a-z_]+)(?:/|\.py)` \|", (ROOT / "docs/contributing.md").read_text(), re.MULTILINE
)


def imports(file):
    """Also those inside a function."""
    return re.findall(
        r"^ *(?:from|import) comnivore(?:\.| import )([a-z][\w.]*)", file.read_text(), re.MULTILINE
    )


def test_imports_run_one_way_in_the_order_that_the_docs_give():
    files = [file for file in SOURCE.rglob("*.py") if not file.name.startswith("__")]
    stage_of = {file: file.relative_to(SOURCE).parts[0].removesuffix(".py") for file in files}
    order = ["arrays", "errors", "extras", "limits", "progress", "settings", *STAGES]
    assert set(order) == set(stage_of.values())
    assert not [
        f"{file.relative_to(SOURCE)} imports {imported}"
        for file, stage in stage_of.items()
        for imported in imports(file)
        if order.index(imported.partition(".")[0]) > order.index(stage)
    ]


def test_only_the_registry_reaches_into_a_kind_from_outside():
    outside = [
        f for f in SOURCE.rglob("*.py") if f.relative_to(SOURCE).parts[:-2][:1] != ("kinds",)
    ]
    reaching = {
        f.name for f in outside if any(re.match(r"kinds\.\w+\.", each) for each in imports(f))
    }
    assert reaching == {"registry.py", "selector.py"}  # which chooses a table's columns
