"""Pages for a fit, an evaluation, a comparison and a discovery. Each is one file with no script."""

from typing import TYPE_CHECKING

import pandas as pd

from comnivore.causal.drawing import lay_out
from comnivore.causal.page import discovery_page
from comnivore.evaluation.scores import Evaluation
from comnivore.pages.rendering import render, templates
from comnivore.report import plots, wording
from comnivore.report.examples import Examples
from comnivore.report.spreadsheet import csv_link

if TYPE_CHECKING:
    from comnivore.report.summary import Summary

__all__ = ["comparison_page", "discovery_page", "evaluation_page", "fit_page"]

_TEMPLATES = templates(
    __package__,
    "comnivore.causal",
    plots=plots,
    wording=wording,
    lay_out=lay_out,
    csv_link=csv_link,
)


def fit_page(summary: "Summary") -> str:
    """The report of a fit."""
    examples = Examples(summary.examples, summary.findings.sets)
    return render(_TEMPLATES, "fit.html", summary=summary, examples=examples)


def evaluation_page(evaluation: Evaluation) -> str:
    """A model's scores overall, per group and per class."""
    return render(_TEMPLATES, "evaluation.html", evaluation=evaluation)


def comparison_page(table: pd.DataFrame) -> str:
    """The table of methods that `compare` returns."""
    return render(_TEMPLATES, "comparison.html", table=table)
