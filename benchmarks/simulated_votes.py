"""Voters whose errors are drawn at random, so that their quality is known."""

import numpy as np


def flip_entries(graph, misses, false_alarms, rng):
    """Drop each edge, and set each other entry, independently. Equal rates give Eq. 3."""
    draws = rng.random(graph.shape)
    noisy = np.where(graph, draws >= misses, draws < false_alarms)
    return (noisy & ~np.eye(len(graph), dtype=bool)).astype(int)


def edit_edges(graph, rate, rng):
    """Drop edges at `rate`, reverse them at half of it, and add arrows at a quarter of it."""
    kept = (graph == 1) & (rng.random(graph.shape) >= rate)
    turned = kept & (rng.random(graph.shape) < rate / 2)
    added = (graph + graph.T == 0) & (rng.random(graph.shape) < rate / 4)
    return ((kept & ~turned) | turned.T | (added & ~added.T)).astype(int)


def symmetric_voters(graph, rng, rates=(0.05, 0.1, 0.2, 0.3, 0.35)):
    return [flip_entries(graph, rate, rate, rng) for rate in rates]


def equal_voters(graph, rng):
    return symmetric_voters(graph, rng, rates=[0.15] * 5)


def timid_and_bold_voters(graph, rng):
    rates = (0.5, 0.01), (0.35, 0.02), (0.1, 0.1), (0.05, 0.2), (0.4, 0.2)
    return [flip_entries(graph, misses, false_alarms, rng) for misses, false_alarms in rates]


def editing_voters(graph, rng):
    return [edit_edges(graph, rate, rng) for rate in (0.1, 0.15, 0.25, 0.35, 0.5)]


def near_copies(graph, count, rate, rng):
    return [flip_entries(graph, rate, rate, rng) for _ in range(count)]
