"""The least that a Typer program can be, to time our start-up against."""

import typer

typer.run(lambda: None)
