"""The default method, for rows of any parts. Ordinary training is its first half."""

from threadpoolctl import threadpool_limits

from comnivore.data.training_set import TrainingSet
from comnivore.end_models.model import Model
from comnivore.end_models.task import Task
from comnivore.kinds.dispatch import measure
from comnivore.progress import stage
from comnivore.settings import Settings
from comnivore.shortcuts.gathering import gather_suspects, prepare_searches
from comnivore.shortcuts.given import with_avoided_columns
from comnivore.shortcuts.judging import judge_suspects, shortcuts_among
from comnivore.training.explanation import explain, explain_ordinary
from comnivore.training.findings import Findings
from comnivore.training.goal import Goal
from comnivore.training.graph import explaining_graph
from comnivore.training.trainer import Trainer
from comnivore.training.units import with_near_copies, with_unit_columns


def fit(training: TrainingSet, settings: Settings) -> tuple[Model, Findings]:
    """rows -> candidate sets -> nuisances -> which are shortcuts? -> end model"""
    training = with_unit_columns(with_avoided_columns(training, settings), settings)
    measured = measure(training, settings)
    training = with_near_copies(training, measured)
    task, sites = Task.of(training, settings.seed), training.environment_codes

    # NumPy's and SciPy's pools of threads take turns here, and each spins while the other works.
    with threadpool_limits(1, user_api="blas"):
        with stage("ordinary training"):
            trainer = Trainer(training, measured, task, settings.seed)
            ordinary = trainer.train(Goal(task), measured.ordinary)
            if settings.method == "erm":
                return ordinary.best.model(), explain_ordinary(training, measured, ordinary)

        with stage("nuisances"):
            searches = prepare_searches(measured, task, trainer.trials, settings)
            suspects = gather_suspects(training, settings, task, measured, searches, trainer.trials)
            held_out, names = ordinary.sample_predictions, measured.likeness_to_names
            decisions = judge_suspects(
                suspects, held_out, trainer.trials, names, sites, settings.keep
            )

        with stage("end model"):
            goal = Goal(task, *shortcuts_among(decisions))
            final = trainer.train(goal, measured.allowed, sites)
            model = final.best.model()

        with stage("discovery"):
            graph = explaining_graph(measured, searches, final, settings)
    return model, explain(training, settings, measured, suspects, decisions, ordinary, final, graph)
