"""The paper's two methods: keep the label's causes, then train an ordinary network on them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from comnivore.causal.discover import discover
from comnivore.causal.fusion.knowledge import Knowledge
from comnivore.causal.result import Discovery
from comnivore.causal.screening import MOST_FEATURES
from comnivore.data.columns import find_column
from comnivore.data.training_set import TrainingSet
from comnivore.data.wording import quoted
from comnivore.end_models.mlp import fit_mlp
from comnivore.end_models.model import Model
from comnivore.features.candidate_sets import CandidateSet, Features, encode, side_by_side
from comnivore.features.columns import Columns
from comnivore.features.nodes import fit_nodes
from comnivore.progress import stage
from comnivore.settings import Settings
from comnivore.voters.registry import GRAPH_VOTERS

NODES = 5

_KEPT_EVERYTHING = "The fused graph shows no cause of the label, so every feature was kept."


def fit_paper(
    training: TrainingSet, sets: Sequence[CandidateSet], settings: Settings
) -> tuple[Model, Discovery, tuple[str, ...]]:
    """`comnivore-g` or `comnivore-v`: the model, the graph with the most causes, and notes."""
    with stage("encoding"):
        features = encode(training.rows, sets)
    graphs, readers, kept = {}, {}, {}
    with stage("discovery"):
        for each in sets:
            if isinstance(each.encoder, Columns):
                graphs[each.name], kept[each.name] = _select_columns(each, training, settings)
            else:
                graphs[each.name], readers[each.name] = _select(
                    features[each.name], training, settings
                )
    if with_causes := [kept.get(each.name, each) for each in sets if _causes(graphs[each.name])]:
        sets = with_causes
        features |= encode(training.rows, [each for each in sets if each.name in kept])
    reads = {
        s.name: readers[s.name]
        if with_causes and s.name in readers
        else sparse.eye_array(features[s.name].shape[1], dtype=np.float32)
        for s in sets
    }
    with stage("end model"):
        causes = side_by_side({name: features[name] @ reader for name, reader in reads.items()})
        network = fit_mlp(causes, training.y, len(training.classes), settings.seed)
    # The selection is linear, so the first layer can hold it.
    weights = sparse.block_diag(list(reads.values())) @ network.hidden_weights
    model = Model.of(sets, replace(network, hidden_weights=weights.astype(np.float32)))
    return model, max(graphs.values(), key=lambda graph: len(_causes(graph))), _notes(graphs, kept)


def _select_columns(
    candidate_set: CandidateSet, training: TrainingSet, settings: Settings
) -> tuple[Discovery, CandidateSet]:
    """A table's columns are nodes as they are."""
    columns, table = candidate_set.encoder, training.rows.cells(candidate_set.parts[0])
    graph = _discover(table[list(columns.names)], training, settings, settings.knowledge)
    wanted = {*_causes(graph), *(find_column(table, name) for name in settings.keep)}
    return graph, replace(candidate_set, encoder=columns.without(set(columns.names) - wanted))


def _select(
    features: Features, training: TrainingSet, settings: Settings
) -> tuple[Discovery, Features]:
    """One candidate set's graph, and the matrix that reads the label's causes from the set."""
    width = features.shape[1]
    count = width if width <= MOST_FEATURES else NODES
    nodes = fit_nodes(features, settings.nodes or "agglomeration", count, settings.seed)
    values = pd.DataFrame(nodes.transform(features)).add_prefix("node ")
    discovery = _discover(values, training, settings)
    return discovery, nodes.reader(np.flatnonzero(values.columns.isin(_causes(discovery))))


def _discover(
    nodes: pd.DataFrame,
    training: TrainingSet,
    settings: Settings,
    knowledge: Knowledge | None = None,
) -> Discovery:
    return discover(
        nodes,
        label=training.spelled_labels,
        environments=training.environments,
        voters=settings.voters or GRAPH_VOTERS,
        fusion="g" if settings.method == "comnivore-g" else "v",
        knowledge=knowledge,
        seed=settings.seed,
    )


def _causes(discovery: Discovery) -> list[str]:
    return [verdict.feature for verdict in discovery.features if verdict.verdict == "cause"]


def _notes(
    discoveries: Mapping[str, Discovery], tables: Mapping[str, CandidateSet]
) -> tuple[str, ...]:
    if not any(map(_causes, discoveries.values())):
        return (_KEPT_EVERYTHING,)
    return tuple(
        f"Only the label's causes were kept: {quoted(tables[name].encoder.names, 50)}."
        if name in tables
        else f"Of the {len(discovery.features)} nodes of {name}, {len(_causes(discovery))} were "
        "kept as causes of the label."
        for name, discovery in discoveries.items()
    )
