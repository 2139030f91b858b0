"""The commands. Each imports its work only when it runs, so that help is instant."""

import io
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from comnivore import __version__
from comnivore.cli import options as o
from comnivore.cli.options import FitOptions, argument, option, with_fit_options
from comnivore.errors import InputError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
command = partial(app.command, cls=o.Command)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. What the user can mend ends in one line, and Typer keeps Ctrl-C quiet."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(arguments, prog_name="comnivore")
    except (InputError, OSError, MemoryError) as error:
        from comnivore.cli.terminal import fail

        fail(error)


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"comnivore {__version__}")
        raise typer.Exit


@app.callback()
def _overview(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version)
    ] = False,
) -> None:
    """Train models that do not lean on shortcuts, and see which shortcuts your data has."""


@command()
def demo(
    out: Annotated[
        Path, option("DIR", "Where to leave the model and images, if not comnivore-demo.")
    ] = Path("comnivore-demo"),
) -> None:
    """See it work on coloured digits, offline."""
    from comnivore.cli.demo import run_demo

    run_demo(out)


@command()
@with_fit_options
def fit(
    data: o.Data,
    out: Annotated[Path, option("MODEL", "The folder for the model. It is safe to share.")],
    method: Annotated[str, option("NAME", f"{o.METHOD_NAMES}. The default is auto.")] = "auto",
    report: Annotated[
        Path | None, option("FILE", "The report with examples, if not MODEL-report.html.")
    ] = None,
    mislabelled: Annotated[
        Path | None, option("FILE", "Also write the labels that look wrong as CSV.")
    ] = None,
    weights: Annotated[
        Path | None, option("FILE", "Also write each training row's group and weight as CSV.")
    ] = None,
    *,
    options: FitOptions,
) -> None:
    """Find the shortcuts in DATA, and fit a model that does not lean on them."""
    from comnivore.cli.fit import run_fit

    run_fit(data, out, method, report, mislabelled, weights, options)


@command()
def predict(
    model: o.ModelFolder,
    data: o.Data,
    out: Annotated[
        Path | None, option("FILE", "Write the CSV here instead of printing it.")
    ] = None,
    id: Annotated[list[str] | None, option("COL...", "A column to copy into the output.")] = None,
    images: o.ImageFolder = None,
    cluster: o.Cluster = None,
) -> None:
    """Print each row's prediction and probabilities as CSV, in input order."""
    from comnivore.cli.predict import run_predict

    run_predict(model, data, out, id or [], images, cluster)


@command()
def evaluate(
    model: o.ModelFolder,
    data: o.Data,
    group: o.Groups = None,
    json: o.Json = False,
    report: o.Report = None,
    label: Annotated[
        str | None, option("COL", "The label's column, if not as in training.")
    ] = None,
    images: o.ImageFolder = None,
    cluster: o.Cluster = None,
) -> None:
    """Score a model overall, per class and per group."""
    from comnivore.cli.evaluate import run_evaluate

    run_evaluate(model, data, group or [], label, json, report, images, cluster)


@command()
@with_fit_options
def compare(
    data: o.Data,
    test: Annotated[Path, option("DATA", "The data to score on.")],
    group: o.Groups = None,
    method: Annotated[
        list[str] | None, option("NAME...", f"{o.METHOD_NAMES}. The default is all that can run.")
    ] = None,
    seeds: Annotated[int, typer.Option(metavar="N", help="Fits of each method.", min=1)] = 3,
    json: o.Json = False,
    report: o.Report = None,
    *,
    options: FitOptions,
) -> None:
    """Fit several methods on the same features, and score them side by side."""
    from comnivore.cli.compare import run_compare

    run_compare(data, test, group or [], method, seeds, json, report, options)


@command()
def discover(
    table: Annotated[Path, argument("TABLE", "CSV, Parquet, Excel or another table.")],
    label: o.Label = None,
    env: o.Environment = None,
    nuisance: o.Nuisances = None,
    ignore: o.Ignored = None,
    voter: Annotated[list[str] | None, option("NAME...", f"{o.VOTER_NAMES}; or all.")] = None,
    fusion: Annotated[
        str | None, option("NAME", "v (the default), g, majority or reciprocal.")
    ] = None,
    out: Annotated[Path | None, option("FILE", "Also write the graph, as .dot or .json.")] = None,
    report: o.Report = None,
    seed: o.Seed = 0,
) -> None:
    """Fuse several causal graphs of a table, and say what each column is to the label."""
    from comnivore.cli.discover import run_discover

    run_discover(table, label, env, nuisance or [], ignore or [], voter, fusion, out, report, seed)


@command()
def embed(
    data: o.Data,
    out: Annotated[Path, option("FILE.npz", "Where to write X, and y if there are labels.")],
    label: o.Label = None,
    text: o.Texts = None,
    image: o.Image = None,
    images: o.ImageFolder = None,
    encoder: o.Encoders = None,
    view: o.Views = None,
    precision: o.Precisions = o.Precision.auto,
    cluster: o.Cluster = None,
) -> None:
    """Turn images or texts into embeddings, in input order, which fit can read."""
    from comnivore.cli.embed import run_embed
    from comnivore.data.parts import NamedInputs

    named = NamedInputs.of(text or (), image, (), images)
    run_embed(data, out, label, named, encoder or [], view or [], precision, cluster)
