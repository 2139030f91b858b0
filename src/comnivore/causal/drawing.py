"""A drawing of the fused graph around the label, small enough to read on a phone."""

from dataclasses import dataclass

import numpy as np

from comnivore.arrays import Bools, Floats
from comnivore.causal.result import Discovery

_WIDTH, _ROW = 400, 62
_NODE = np.array([104, 36])
_MOST_NODES = 12
_NAME_LENGTH = 14
_BENDS = (0, 30, -30, 60, -60, 100, -100, 150, -150)
_ALONG = np.linspace(0, 1, 81)[:, None]


@dataclass(frozen=True)
class Node:
    """A variable's box, by its centre."""

    name: str
    role: str
    """"label", "nuisance", a verdict, or nothing where there is no label."""
    x: float
    y: float

    @property
    def short_name(self) -> str:
        """As much of the name as fits."""
        return self.name if len(self.name) <= _NAME_LENGTH else self.name[: _NAME_LENGTH - 1] + "…"


@dataclass(frozen=True)
class Edge:
    """A line from one box to another, as an SVG path."""

    source: str
    target: str
    directed: bool
    probability: float
    path: str


@dataclass(frozen=True)
class Drawing:
    """Boxes and lines, and how many more variables there was no room for."""

    size: tuple[int, int]
    node_size: tuple[int, int]
    nodes: list[Node]
    edges: list[Edge]
    left_out: int


def lay_out(discovery: Discovery) -> Drawing:
    """The label in the middle, and the variables nearest to it down either side."""
    linked = (discovery.adjacency + discovery.adjacency.T) > 0
    ranked = _by_relevance(discovery, linked)
    around = _neighbours_together(ranked[:_MOST_NODES], linked)
    height = max((len(around) + 1) // 2, 3) * _ROW
    places = dict(
        zip((discovery.names[i] for i in around), _ring(len(around), height), strict=True)
    )
    roles = {verdict.feature: str(verdict.verdict) for verdict in discovery.features}
    roles |= dict.fromkeys(discovery.nuisances, "nuisance")
    if discovery.label is not None:
        places[discovery.label] = np.array([_WIDTH, height]) / 2
        roles[discovery.label] = "label"
    edges = [
        Edge(source, target, directed, probability, _route(source, target, places))
        for source, target, directed, probability in discovery.edges.itertuples(index=False)
        if source in places and target in places
    ]
    nodes = [Node(name, roles.get(name, ""), *place.round(1)) for name, place in places.items()]
    return Drawing((_WIDTH, height), tuple(_NODE), nodes, edges, len(ranked) - len(around))


def _by_relevance(discovery: Discovery, linked: Bools) -> list[int]:
    """Linked variables and shortcuts: nuisances first, then the label's neighbours."""
    is_label = np.array([name == discovery.label for name in discovery.names], dtype=bool)
    is_nuisance = np.array([name in discovery.nuisances for name in discovery.names], dtype=bool)
    beside = linked[is_label].any(axis=0)
    sureness = discovery.link_probability[is_label].sum(axis=0) * beside
    two_steps = linked[beside].any(axis=0)
    shortcuts = {each.feature for each in discovery.features if each.verdict == "shortcut"}
    is_shortcut = np.array([name in shortcuts for name in discovery.names], dtype=bool)
    order = np.lexsort((-linked.sum(axis=0), ~two_steps, ~is_shortcut, -sureness, ~is_nuisance))
    return [int(i) for i in order if (linked[i].any() or is_shortcut[i]) and not is_label[i]]


def _neighbours_together(nodes: list[int], linked: Bools) -> list[int]:
    """An order in which each node is followed, where it can be, by one that it is linked to."""
    order, rest = nodes[:1], nodes[1:]
    while rest:
        order.append(rest.pop(int(linked[order[-1], rest].argmax())))
    return order


def _ring(count: int, height: int) -> list[Floats]:
    """Places down the left side and up the right, evenly spaced in height so that none overlap."""
    places = []
    for side, rows in ((-1, (count + 1) // 2), (1, count // 2)):
        for row in range(rows):
            offset = side * (1 - (2 * row + 1) / rows)
            reach = (_WIDTH - _NODE[0]) / 2 - 2 - 100 * offset**2
            places.append(np.array([_WIDTH / 2 + side * reach, height * (1 + offset) / 2]))
    return places


def _route(source: str, target: str, places: dict[str, Floats]) -> str:
    """The straightest curve between two boxes that passes under the fewest others."""
    start, end = places[source], places[target]
    across = (end - start)[::-1] * [1, -1] / np.linalg.norm(end - start)
    arch = 2 * _ALONG * (1 - _ALONG) * across
    curves = [start + _ALONG * (end - start) + bend * arch for bend in _BENDS]
    others = [place for name, place in places.items() if name not in (source, target)]

    def hidden(curve: Floats) -> int:
        outside = (curve[:, 0] < 0) | (curve[:, 0] > _WIDTH) | (curve[:, 1] < 0)
        return int(outside.sum() + sum(_within(curve, place, 8).sum() for place in others))

    curve = min(curves, key=hidden)
    visible = curve[~_within(curve, start, 0) & ~_within(curve, end, 2)]
    first, middle, last = visible[[0, len(visible) // 2, -1]]
    control = 2 * middle - (first + last) / 2
    return "M{:.0f},{:.0f} Q{:.0f},{:.0f} {:.0f},{:.0f}".format(*first, *control, *last)


def _within(points: Floats, centre: Floats, margin: int) -> Bools:
    return np.asarray((abs(points - centre) < _NODE / 2 + margin).all(axis=1))
