"""The nine voters against other libraries, at equal settings: speed, or agreement.

python -m benchmarks.voters [speed|agreement|start] [--cap SECONDS] [--voter NAME]...

`start` times `comnivore discover` before and after its loops are compiled.
"""

import argparse
import logging
import multiprocessing
import os
import signal
import tempfile
import time
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import processes
from benchmarks.output import print_table
from benchmarks.peer_voters import MATCHES
from benchmarks.simulated_graphs import dense_table, pair_errors, simulate
from comnivore.causal.discover import discover
from comnivore.voters.graph import equivalence_class, marks_from_adjacency
from comnivore.voters.voting import collect_votes

ROWS = 5000
REPEAT_FOR_SECONDS = 0.5
# Variables and graphs for the agreement table; the slowest peers get fewer.
AGREEMENT_SIZES = {"notears": (8, 10), "notears-mlp": (5, 8)}
USUAL_AGREEMENT_SIZE = 12, 20


def least_seconds(run):
    """The CPU time of the quickest run; quick ones are repeated."""
    times = []
    while sum(times) < REPEAT_FOR_SECONDS:
        started = time.thread_time()
        run()
        times.append(time.thread_time() - started)
    return min(times)


def our_seconds(names, frame):
    run = partial(discover, voters=[MATCHES[name].voter for name in names])
    run(frame.iloc[:, :5])
    if abstentions := run(frame).abstentions:
        raise RuntimeError(f"A voter abstained: {abstentions}")
    return least_seconds(lambda: run(frame))


def peer_seconds(name, frame, cap):
    """The time, and whether the peer was stopped at `cap`, which makes that a lower bound."""
    context = multiprocessing.get_context("fork")
    seconds = context.Value("d", cap)
    process = context.Process(target=_time_peer, args=(name, frame, seconds))
    process.start()
    process.join()
    if process.exitcode not in (0, -signal.SIGPROF):
        raise RuntimeError(f"The peer of {name} failed with status {process.exitcode}.")
    return seconds.value, process.exitcode != 0


def _time_peer(name, frame, seconds):
    peer = MATCHES[name].peer
    peer(frame.iloc[:50, :2])
    signal.setitimer(signal.ITIMER_PROF, seconds.value)  # Ends this process at the cap.
    seconds.value = least_seconds(lambda: peer(frame))
    signal.setitimer(signal.ITIMER_PROF, 0)


def speed_row(name, size, library, ours, theirs, stopped):
    over = "over " if stopped else ""
    return {
        "voter": name,
        "variables": size,
        "ours, ms": 1000 * ours,
        "peer": library,
        "peer, ms": f"{over}{1000 * theirs:.1f}",
        "ratio": f"{over}{theirs / ours:.1f}",
    }


def speed(names, cap):
    rows, mix = [], []
    for name in names:
        for size in (16, 20 if name == "exact" else 32):
            frame = dense_table(size, ROWS)
            ours = our_seconds([name], frame)
            limit = cap or (min(20 * ours + 3, 15) if size > 16 else min(200 * ours + 5, 25))
            theirs = peer_seconds(name, frame, limit)
            rows.append(speed_row(name, size, MATCHES[name].library, ours, *theirs))
            mix += [theirs] if size == 16 else []
    seconds, stopped = zip(*mix, strict=True)
    ours = our_seconds(names, dense_table(16, ROWS))
    rows.append(speed_row("all, fused", 16, "best mix", ours, sum(seconds), any(stopped)))
    print_table(rows, f"CPU time through `discover`, {ROWS:,} rows")


def compare_once(name, size, seed):
    match, linear = MATCHES[name], name != "notears-mlp"
    simulation = simulate(size, 2000, linear=linear, seed=seed)
    truth = (equivalence_class if linear else marks_from_adjacency)(simulation.adjacency)
    ours = collect_votes(simulation.frame, [match.voter])[0].marks
    theirs = match.peer(simulation.frame)
    return {
        "same edges, %": 100 * np.array_equal(ours != 0, theirs != 0),
        "same marks, %": 100 * np.array_equal(ours, theirs),
        "our errors": pair_errors(ours, truth),
        "peer's errors": pair_errors(theirs, truth),
    }


def agreement(names):
    rows = []
    for name in names:
        size, graphs = AGREEMENT_SIZES.get(name, USUAL_AGREEMENT_SIZE)
        found = [compare_once(name, size, seed) for seed in range(1000, 1000 + graphs)]
        means = {key: float(np.mean([one[key] for one in found])) for key in found[0]}
        peer = MATCHES[name].library
        rows.append({"voter": name, "peer": peer, "variables": size, "graphs": graphs, **means})
    print_table(rows, "Agreement on sampled graphs, 2,000 rows", digits=2)


def start():
    rows = []
    for voters, options in ("default", []), ("all", ["--voter", "all"]):
        with tempfile.TemporaryDirectory() as folder:
            os.environ["NUMBA_CACHE_DIR"] = folder
            simulate(10, 1000).frame.to_csv(table := f"{folder}/table.csv", index=False)
            for cache in "empty", "filled":
                what = f"{voters} voters, cache {cache}"
                rows.append(processes.run(what, "comnivore", "discover", table, *options))
    print_table(rows, "`comnivore discover` on 10 columns and 1,000 rows")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "table", nargs="?", choices=["speed", "agreement", "start"], default="speed"
    )
    parser.add_argument("--cap", type=float, help="CPU seconds after which a peer is stopped")
    parser.add_argument("--voter", action="append", choices=MATCHES)
    arguments = parser.parse_args()
    if arguments.table == "start":
        start()
        return
    names = arguments.voter or list(MATCHES)
    logging.disable(logging.INFO)
    import castle.algorithms  # noqa: F401  Loads torch once, and in time for the limit on threads.

    with threadpool_limits(1):
        if arguments.table == "speed":
            speed(names, arguments.cap)
        else:
            agreement(names)


if __name__ == "__main__":
    main()
