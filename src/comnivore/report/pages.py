"""Pages for a fit, an evaluation, a comparison and a discovery. Each is one file with no script."""

from functools import cache
from html import escape
from typing import TYPE_CHECKING, Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

import comnivore
from comnivore.discovery.result import Discovery
from comnivore.evaluation.scores import Evaluation
from comnivore.report import plots, wording
from comnivore.report.examples import Examples
from comnivore.report.graph import lay_out

if TYPE_CHECKING:
    from comnivore.report.summary import Summary


def fit_page(summary: "Summary") -> str:
    """The report of a fit."""
    examples = Examples(summary.examples, summary.featurizer)
    return _render("fit.html", summary=summary, examples=examples)


def evaluation_page(evaluation: Evaluation) -> str:
    """A model's scores overall, per group and per class."""
    return _render("evaluation.html", evaluation=evaluation)


def comparison_page(table: pd.DataFrame) -> str:
    """The table of methods that `compare` returns."""
    return _render("comparison.html", table=table)


def discovery_page(discovery: Discovery) -> str:
    """A fused graph, its verdicts and its voters."""
    return _render("discovery.html", discovery=discovery)


def framed(page: str) -> str:
    """A page for a notebook, in a frame that keeps each one's styles from the other."""
    style = "width: 100%; height: 46rem; border: 0; resize: vertical"
    return f'<iframe title="Comnivore" sandbox style="{style}" srcdoc="{escape(page)}"></iframe>'


def _render(template: str, **values: Any) -> str:
    page = _templates().get_template(template).render(values)
    # A file name that is not UTF-8 holds lone surrogates, which no file could take.
    return page.encode(errors="replace").decode()


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        plots=plots, wording=wording, lay_out=lay_out, version=comnivore.__version__
    )
    environment.filters.update(
        figure=wording.figure,
        interval=wording.interval,
        counted=wording.counted,
        duration=wording.duration,
        chance=wording.chance,
        percent="{:.0%}".format,
        position="{:.2%}".format,
        thousands="{:,}".format,
    )
    environment.tests["known"] = pd.notna
    return environment
