"""The paper's two methods: keep the label's causes, then train an ordinary network on them."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from comnivore.candidates.featurizer import Features, Featurizer, side_by_side
from comnivore.candidates.table import TableFeatures
from comnivore.data.training_set import TrainingSet
from comnivore.discovery.discover import discover
from comnivore.discovery.result import Discovery
from comnivore.discovery.screening import MOST_FEATURES
from comnivore.end_models.mlp import fit_mlp
from comnivore.methods.candidate_sets import fit_featurizer
from comnivore.methods.findings import Findings
from comnivore.methods.model import Model
from comnivore.methods.settings import Settings
from comnivore.nodes.reduction import fit_nodes
from comnivore.progress import stage
from comnivore.voters.registry import GRAPH_VOTERS

NODES = 5

_KEPT_EVERYTHING = "The fused graph shows no cause of the label, so every feature was kept."


def fit_paper(training: TrainingSet, settings: Settings) -> tuple[Model, Findings]:
    """`comnivore-g` or `comnivore-v`. A table's columns are nodes; other features are reduced."""
    with stage("encoding"):
        featurizer = fit_featurizer(training.inputs, settings, training)
    if isinstance(featurizer, TableFeatures):
        return _fit_on_columns(training, settings, featurizer)
    return _fit_on_nodes(training, settings, featurizer)


def _fit_on_columns(
    training: TrainingSet, settings: Settings, featurizer: TableFeatures
) -> tuple[Model, Findings]:
    rows = training.inputs.rows
    with stage("discovery"):
        discovery = _discover(rows[list(featurizer.names)], training, settings)
    note = _KEPT_EVERYTHING
    if causes := _causes(discovery):
        featurizer = featurizer.without(set(featurizer.names) - {*causes, *settings.keep})
        note = f"Only the label's causes were kept: {', '.join(featurizer.names)}."
    with stage("end model"):
        features = side_by_side(featurizer.transform(rows))
        network = fit_mlp(features, training.y, len(training.classes), settings.seed)
    return Model(featurizer, network), Findings(discovery=discovery, notes=(note,))


def _fit_on_nodes(
    training: TrainingSet, settings: Settings, featurizer: Featurizer
) -> tuple[Model, Findings]:
    with stage("encoding"):
        candidate_sets = featurizer.transform(training.inputs.rows)
    with stage("discovery"):
        found = {name: _select(candidate_sets[name], training, settings) for name in candidate_sets}
    discoveries = {name: discovery for name, (discovery, _) in found.items()}
    readers = {name: reader for name, (_, reader) in found.items() if reader.shape[1]} or {
        name: sparse.eye_array(features.shape[1]) for name, features in candidate_sets.items()
    }
    with stage("end model"):
        kept = side_by_side({name: candidate_sets[name] @ readers[name] for name in readers})
        network = fit_mlp(kept, training.y, len(training.classes), settings.seed)
    # The selection is linear, so the first layer can hold it.
    weights = sparse.block_diag(list(readers.values())) @ network.hidden_weights
    network = replace(network, hidden_weights=weights.astype(np.float32))
    shown = max(discoveries.values(), key=lambda discovery: len(_causes(discovery)))
    findings = Findings(discovery=shown, notes=_notes(discoveries))
    return Model(featurizer.only(list(readers)), network), findings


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


def _discover(nodes: pd.DataFrame, training: TrainingSet, settings: Settings) -> Discovery:
    label = (
        pd.Categorical.from_codes(training.y, training.classes) if training.classes else training.y
    )
    return discover(
        nodes,
        label=pd.Series(label, name=training.label),
        environments=training.environments,
        voters=settings.voters or GRAPH_VOTERS,
        fusion="g" if settings.method == "comnivore-g" else "v",
        seed=settings.seed,
    )


def _causes(discovery: Discovery) -> list[str]:
    return [verdict.feature for verdict in discovery.features if verdict.verdict == "cause"]


def _notes(discoveries: Mapping[str, Discovery]) -> tuple[str, ...]:
    if not any(map(_causes, discoveries.values())):
        return (_KEPT_EVERYTHING,)
    return tuple(
        f"Of the {len(discovery.features)} nodes of {name}, {len(_causes(discovery))} were kept "
        "as causes of the label."
        for name, discovery in discoveries.items()
    )
