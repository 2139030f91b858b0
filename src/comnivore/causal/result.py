"""What `discover` and `fuse_graphs` return."""

import json
from collections.abc import Mapping
from dataclasses import astuple, dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from comnivore.arrays import Floats, Ints
from comnivore.causal.fusion.reliability import Reliability

Role = Literal["cause", "stable effect", "shortcut", "unrelated", "undecided"]

_EDGES_SHOWN = 20
_ORDER = ("shortcut", "cause", "stable effect", "undecided", "unrelated")


@dataclass(frozen=True)
class Verdict:
    """What one feature is to the label."""

    feature: str
    verdict: Role
    probability: float
    """Of this verdict; for "undecided", that the feature is related to the label at all."""
    reason: str


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Discovery:
    """A fused graph, a verdict per feature, and how far each voter was trusted."""

    names: tuple[str, ...]
    adjacency: Ints
    """`[i, j]` = 1 means i -> j, and an undirected edge sets both. There is no directed cycle."""
    edge_probability: Floats
    """The probability that each entry of `adjacency` is 1."""
    link_probability: Floats
    """Symmetric: the probability of an edge in either direction."""
    label: str | None = None
    nuisances: tuple[str, ...] = ()
    """The nodes that are nuisances. They and the label get no verdict."""
    features: tuple[Verdict, ...] = ()
    """In the order of `names`; empty without a label."""
    voters: tuple[Reliability, ...] = ()
    claims: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """What each voter said of each feature; see `feature_votes`."""
    abstentions: Mapping[str, str] = field(default_factory=dict)
    """Why a voter gave no answer, by its name."""
    notes: tuple[str, ...] = ()
    """Plain sentences about columns that were set aside."""

    def among(self, names: tuple[str, ...]) -> "Discovery":
        """The same graph on a wider list of variables; the new ones have no edges."""
        block = np.ix_(*[[names.index(name) for name in self.names]] * 2)
        matrices: dict[str, Any] = {}
        for key in ("adjacency", "edge_probability", "link_probability"):
            matrices[key] = np.zeros((len(names),) * 2, dtype=getattr(self, key).dtype)
            matrices[key][block] = getattr(self, key)
        return replace(self, names=names, **matrices)

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """`verdict`, `probability` and `reason`, indexed by feature."""
        return _frame(Verdict, self.features)

    @cached_property
    def reliability(self) -> pd.DataFrame:
        """`sensitivity`, `specificity`, `direction`, `weight` and `near_copies`, by voter."""
        return _frame(Reliability, self.voters)

    @cached_property
    def feature_votes(self) -> pd.DataFrame:
        """Voters by features: "cause", "effect", "linked", "none", "moves", "holds" or ""."""
        columns = [verdict.feature for verdict in self.features]
        rows = [[said.get(name, "") for name in columns] for said in self.claims.values()]
        return pd.DataFrame(rows, index=pd.Index(self.claims, name="voter"), columns=columns)

    @cached_property
    def edges(self) -> pd.DataFrame:
        """A row per edge: `source`, `target`, `directed`, and the `probability` of the link."""
        directed = self.adjacency > self.adjacency.T
        sources, targets = np.nonzero(directed | np.triu(self.adjacency == 1))
        return pd.DataFrame(
            {
                "source": [self.names[i] for i in sources],
                "target": [self.names[j] for j in targets],
                "directed": directed[sources, targets],
                "probability": self.link_probability[sources, targets],
            }
        )

    @property
    def telling_first(self) -> pd.DataFrame:
        """The verdicts, with shortcuts first and unrelated features last."""
        verdicts = self.verdicts.sort_values("probability", ascending=False, kind="stable")
        return verdicts.sort_values("verdict", key=lambda v: v.map(_ORDER.index), kind="stable")

    def to_networkx(self) -> Any:
        """A `networkx.DiGraph`, in which an undirected edge runs both ways."""
        import networkx as nx

        graph = nx.DiGraph()
        graph.add_nodes_from(self.names)
        nx.set_node_attributes(graph, {v.feature: v.verdict for v in self.features}, "verdict")
        for source, target, directed, probability in self.edges.itertuples(index=False):
            graph.add_edge(source, target, directed=directed, probability=probability)
            if not directed:
                graph.add_edge(target, source, directed=directed, probability=probability)
        return graph

    def to_dot(self) -> str:
        """The graph in Graphviz's language, with verdicts and probabilities as labels."""
        roles = {verdict.feature: rf"\n({verdict.verdict})" for verdict in self.features}
        lines = []
        for name in self.names:
            shape = "box" if name == self.label else "ellipse"
            text = _escape(name).replace("&", "&amp;") + roles.get(name, "")
            lines.append(f'"{_escape(name)}" [label="{text}", shape={shape}];')
        for source, target, directed, probability in self.edges.itertuples(index=False):
            style = f'label="{probability:.2f}"' + ("" if directed else ", dir=none")
            lines.append(f'"{_escape(source)}" -> "{_escape(target)}" [{style}];')
        return "digraph {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"

    def to_json(self) -> str:
        """Everything but the matrices of probabilities, as JSON text."""
        content = {
            "names": self.names,
            "label": self.label,
            "nuisances": self.nuisances,
            "adjacency": self.adjacency.tolist(),
            "edges": _records(self.edges),
            "verdicts": _records(self.verdicts.reset_index()),
            "reliability": _records(self.reliability.reset_index()),
            "abstentions": dict(self.abstentions),
            "notes": self.notes,
        }
        return json.dumps(content, ensure_ascii=False) + "\n"

    def __repr__(self) -> str:
        lines = [f"Discovery: {len(self.names)} variables, {len(self.edges)} edges"]
        for edge in self.edges.head(_EDGES_SHOWN).itertuples():
            arrow = "->" if edge.directed else "--"
            lines.append(f"  {edge.source} {arrow} {edge.target} ({edge.probability:.2f})")
        if len(self.edges) > _EDGES_SHOWN:
            lines.append(f"  and {len(self.edges) - _EDGES_SHOWN} more in .edges")
        for role, group in self.verdicts.groupby("verdict"):
            lines.append(f"{role}: {', '.join(group.index)}")
        lines += [f"{voter} abstained: {why}" for voter, why in self.abstentions.items()]
        return "\n".join([*lines, *self.notes])

    def _repr_html_(self) -> str:
        from comnivore.causal.page import discovery_page
        from comnivore.pages.rendering import framed

        return framed(discovery_page(self))


def _frame(kind: Any, rows: tuple[Any, ...]) -> pd.DataFrame:
    columns = [column.name for column in fields(kind)]
    return pd.DataFrame([astuple(row) for row in rows], columns=columns).set_index(columns[0])


def _records(frame: pd.DataFrame) -> Any:
    """Plain values, with None for NaN."""
    return json.loads(frame.to_json(orient="records", double_precision=4))


def _escape(name: str) -> str:
    return name.replace("\\", "\\\\").replace('"', '\\"')
