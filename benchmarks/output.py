"""Figures as Markdown, ready for the docs."""

import pandas as pd


def print_table(frame, title=None, digits=1):
    """Print a data frame, or a list of rows, without its index."""
    frame = pd.DataFrame(frame)
    if title:
        print(f"\n### {title}\n")
    rows = [frame.columns, ["---"] * frame.shape[1], *frame.itertuples(index=False)]
    for row in rows:
        print("| " + " | ".join(_cell(value, digits) for value in row) + " |", flush=True)


def _cell(value, digits):
    if isinstance(value, float):
        return "" if pd.isna(value) else f"{value:.{digits}f}"
    return str(value)
