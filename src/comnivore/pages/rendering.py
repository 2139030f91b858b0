"""Templates into one file with no script."""

from html import escape
from typing import Any

import pandas as pd
from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from comnivore import __version__
from comnivore.pages import figures


def templates(*packages: str, **names: Any) -> Environment:
    """Of these packages and the shared ones, each of which can use `names`."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(each) for each in (*packages, __package__)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(names, version=__version__, listed=figures.listed)
    environment.filters.update(
        figure=figures.figure,
        interval=figures.interval,
        counted=figures.counted,
        duration=figures.duration,
        chance=figures.chance,
        percent="{:.0%}".format,
        position="{:.2%}".format,
        thousands="{:,}".format,
    )
    environment.tests["known"] = pd.notna
    return environment


def render(environment: Environment, template: str, **values: Any) -> str:
    page = environment.get_template(template).render(values)
    # A file name that is not UTF-8 holds lone surrogates, which no file could take.
    return page.encode(errors="replace").decode()


def framed(page: str) -> str:
    """A page for a notebook, in a frame that keeps each one's styles from the other."""
    style = "width: 100%; height: 46rem; border: 0; resize: vertical"
    return f'<iframe title="Comnivore" sandbox style="{style}" srcdoc="{escape(page)}"></iframe>'
