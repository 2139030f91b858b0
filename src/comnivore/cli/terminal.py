"""Results on standard output, all else on standard error. Users' text is never markup."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NoReturn

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from comnivore.storage.files import write_atomically

_PIPED_WIDTH = 200
_READABLE_WIDTH = 100


def say(line: str = "", style: str = "") -> None:
    """A line of the result. It is wrapped, under its own indent, only for a terminal."""
    console = Console()
    if console.is_terminal and line:
        indent = len(line) - len(line.lstrip(" "))
        text = Padding.indent(_plain(line.lstrip(" "), style), indent)
        console.print(text, width=min(console.width, _READABLE_WIDTH))
    else:
        console.print(_plain(line, style), soft_wrap=True)


def say_command(command: str) -> None:
    """A line to copy, which must stay in one piece."""
    Console().print(_plain(f"  {command}", "cyan"), soft_wrap=True)


def note(*lines: str) -> None:
    for line in lines:
        Console(stderr=True).print(_plain(line, "dim"), soft_wrap=True)


def fail(error: Exception) -> NoReturn:
    message = str(error)
    if isinstance(error, OSError) and error.strerror:
        message = f"{error.filename}: {error.strerror}." if error.filename else error.strerror
    elif isinstance(error, MemoryError):
        message = f"There is not enough memory. {message}"
    line = Text.assemble(("Error: ", "bold red"), _plain(message))
    Console(stderr=True).print(line, soft_wrap=True)
    sys.exit(1)


def show_table(headers: Sequence[str], align: str, *sections: Iterable[Sequence[str]]) -> None:
    """Sections of rows under one header. `align` has an "l" or an "r" for each column."""
    columns = [
        Column(_plain(header), justify="left" if side == "l" else "right", overflow="fold")
        for header, side in zip(headers, align, strict=True)
    ]
    table = Table(*columns, box=box.HORIZONTALS, show_edge=False, border_style="dim")
    for section in sections:
        for row in section:
            table.add_row(*map(_plain, row))
        table.add_section()
    Console(width=None if Console().is_terminal else _PIPED_WIDTH).print(table)


def write_file(path: Path, text: str) -> None:
    with write_atomically(path) as partial:
        partial.write_bytes(text.encode(errors="backslashreplace"))
    note(f"Wrote {path}.")


def _plain(text: str, style: str = "") -> Text:
    """A name from the user's data must not break a line or steer the terminal."""
    return Text("".join(c if c.isprintable() else " " for c in text), style)
