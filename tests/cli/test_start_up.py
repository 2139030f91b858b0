import subprocess
import sys

import pytest

from comnivore.cli.options import METHOD_NAMES, VOTER_NAMES
from comnivore.estimators.methods import METHODS
from comnivore.voters.registry import GRAPH_VOTERS, INVARIANCE_VOTERS

HEAVY = {"sklearn", "numba", "torch", "transformers", "lightgbm", "jinja2", "networkx"}


def imported_by(*arguments, code=0):
    command = [sys.executable, "-X", "importtime", "-m", "comnivore", *arguments]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == code
    return {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}


@pytest.mark.parametrize(("arguments", "code"), [(["--help"], 0), (["fit", "--otu", "x"], 2)])
def test_help_and_a_mistyped_option_import_no_numerics(arguments, code):
    modules = imported_by(*arguments, code=code)
    assert "typer" in modules
    assert not modules & {"numpy", "pandas", "PIL", *HEAVY}


def test_embed_imports_nothing_that_only_fitting_needs(bars, tmp_path):
    assert (
        not imported_by("embed", bars, "--encoder", "pixels", "--out", tmp_path / "x.npz") & HEAVY
    )


def test_help_names_every_method_and_voter():
    assert METHOD_NAMES.replace(" or", ",").split(", ") == list(METHODS)
    assert VOTER_NAMES.replace(" or", ",").split(", ") == [*GRAPH_VOTERS, *INVARIANCE_VOTERS]
