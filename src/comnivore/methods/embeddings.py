"""The default method, and ordinary training, on the user's own embeddings."""

from comnivore.data.training_set import TrainingSet
from comnivore.errors import InputError
from comnivore.methods.candidate_sets import fit_featurizer
from comnivore.methods.findings import Findings
from comnivore.methods.model import Model
from comnivore.methods.robust.candidates import Candidates
from comnivore.methods.robust.fit import fit_robust
from comnivore.methods.settings import Settings


def fit_embeddings(training: TrainingSet, settings: Settings) -> tuple[Model, Findings]:
    if settings.avoid:
        raise InputError(
            f"Embeddings cannot be searched for the word {settings.avoid[0]!r}. "
            "Fit on the images or texts, or give it as a nuisance column."
        )
    featurizer = fit_featurizer(training.inputs, settings, training)
    sets = featurizer.transform(training.inputs.rows)
    candidates = Candidates(
        featurizer=featurizer, sets=sets, ordinary=tuple(sets), searched=tuple(sets.values())
    )
    return fit_robust(training, settings, candidates)
