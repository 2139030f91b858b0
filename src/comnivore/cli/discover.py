"""`comnivore discover`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from comnivore.causal.discover import discover
from comnivore.causal.fusion.fuse import DEFAULT_FUSION
from comnivore.causal.result import Discovery
from comnivore.cli.outputs import check_output
from comnivore.cli.terminal import note, say, show_table, write_file
from comnivore.data.cells import check_table
from comnivore.data.columns import find_column, require_columns
from comnivore.data.dataset import read_columns
from comnivore.errors import InputError
from comnivore.pages.figures import chance

_WRITERS = {".dot": Discovery.to_dot, ".gv": Discovery.to_dot, ".json": Discovery.to_json}


def run_discover(
    path: Path,
    label: str | None,
    env: str | None,
    nuisances: Sequence[str],
    ignore: Sequence[str],
    voters: Sequence[str] | None,
    fusion: Any,
    out: Path | None,
    report: Path | None,
    seed: int,
) -> None:
    if out and out.suffix.lower() not in _WRITERS:
        raise InputError(f"{out} must end in .dot or .json, to say how the graph is written.")
    check_output(out, [path])
    check_output(report, [path])
    table, notes = read_columns(path, as_text=[env] if env else [])
    note(*notes)
    table = check_table(table.drop(columns=require_columns(table, ignore)))
    result = discover(
        table,
        label=require_columns(table, [label])[0] if label else find_column(table, "label"),
        environments=require_columns(table, [env])[0] if env else None,
        nuisance=require_columns(table, nuisances) or None,
        voters=voters,
        fusion=fusion or DEFAULT_FUSION,
        seed=seed,
    )

    note(*result.notes, *(f"{voter} abstained: {why}" for voter, why in result.abstentions.items()))
    if out:
        write_file(out, _WRITERS[out.suffix.lower()](result))
    if report:
        from comnivore.causal.page import discovery_page

        write_file(report, discovery_page(result))
    _show(result)


def _show(result: Discovery) -> None:
    edges = [
        [source, "->" if directed else "--", target, chance(probability)]
        for source, target, directed, probability in result.edges.itertuples(index=False)
    ]
    if edges:
        show_table(["from", "", "to", "how sure of a link"], "lllr", edges)
    else:
        say("The fused graph has no edges.")
    if result.features:
        # An undecided feature's probability is only that of being related at all.
        verdicts = [
            [
                v.Index,
                v.verdict,
                "" if v.verdict == "undecided" else chance(v.probability),
                v.reason,
            ]
            for v in result.telling_first.itertuples()
        ]
        say()
        show_table(["feature", f"to {result.label}", "how sure", "why"], "llrl", verdicts)
