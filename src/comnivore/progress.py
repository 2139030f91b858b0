"""Progress bars on standard error, and the time that each stage takes."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

T = TypeVar("T")

_timings: ContextVar[dict[str, float]] = ContextVar("timings")
_QUIET_SECONDS = 1.0
# Nested bars must share a console, or they draw over each other.
_console = Console(stderr=True)


def track(items: Iterable[T], description: str, total: int) -> Iterator[T]:
    """Yield `items`, with a bar that appears only once the work has proved to be long."""
    started = time.perf_counter()
    remaining = iter(items)
    done = 0
    for item in remaining:
        yield item
        done += 1
        if time.perf_counter() - started > _QUIET_SECONDS:
            break
    if done >= total or not (_console.is_terminal or _console.is_jupyter):
        yield from remaining
        return
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bar = Progress(*columns, console=_console, transient=True, redirect_stdout=False)
    with bar:
        task = bar.add_task(description, total=total, completed=done)
        for item in remaining:
            yield item
            bar.advance(task)


@contextmanager
def record_timings() -> Iterator[dict[str, float]]:
    """Collect the seconds spent in every `stage` that is entered inside the block."""
    timings: dict[str, float] = {}
    token = _timings.set(timings)
    try:
        yield timings
    finally:
        _timings.reset(token)


@contextmanager
def stage(name: str) -> Iterator[None]:
    """Count the block's time towards the stage `name`. Stages do not nest."""
    started = time.perf_counter()
    yield
    timings = _timings.get({})
    timings[name] = timings.get(name, 0.0) + time.perf_counter() - started
