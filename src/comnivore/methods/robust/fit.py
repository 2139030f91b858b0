"""The default method, from candidate sets to a model."""

from collections.abc import Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from comnivore.arrays import Ints
from comnivore.data.training_set import TrainingSet
from comnivore.methods.findings import Findings
from comnivore.methods.model import Model
from comnivore.methods.robust.candidates import Candidates
from comnivore.methods.robust.choice import Choice, Goal, choose
from comnivore.methods.robust.explanation import (
    describe_cases,
    describe_cost,
    explain_by_graph,
    list_trials,
    unmatched,
    why_chosen,
)
from comnivore.methods.robust.groups import name_groups
from comnivore.methods.robust.investigation import investigate, shortcuts_among
from comnivore.methods.robust.lineup import line_up
from comnivore.methods.robust.refit import Refit, refit
from comnivore.methods.robust.task import Task
from comnivore.methods.robust.trials import Bench
from comnivore.methods.robust.validation import rank_again
from comnivore.methods.settings import Settings
from comnivore.nuisances.directions import within_class_nodes
from comnivore.progress import stage

_BENCH_ROWS = 8_000


def fit_robust(
    training: TrainingSet, settings: Settings, candidates: Candidates
) -> tuple[Model, Findings]:
    """With the method "erm", stop at ordinary training."""
    # NumPy's and SciPy's pools of threads take turns here, and each spins while the other works.
    with threadpool_limits(1, user_api="blas"):
        return _fit(training, settings, candidates)


def _fit(
    training: TrainingSet, settings: Settings, candidates: Candidates
) -> tuple[Model, Findings]:
    task, sets, seed = Task.of(training, settings.seed), candidates.sets, settings.seed

    def best_for(goal: Goal, options: Sequence[tuple[str, ...]]) -> Choice:
        choice = choose(bench, goal, options)
        if training.validation is None:
            return choice
        return rank_again(choice, bench, goal, candidates.featurizer, training.validation)

    with stage("ordinary training"):
        bench = Bench(sets, task, _bench_rows(task, seed), seed)
        plain = best_for(Goal(bench.task), _combinations(candidates.ordinary))
        ordinary = refit(sets, bench, Goal(task), plain)
    if settings.method == "erm":
        return _model(candidates, plain, ordinary), Findings(held_out=ordinary.held_out)

    with stage("nuisances"):
        kind, sites = settings.nodes or "ica", _environments(training, bench.rows)
        nodes = [within_class_nodes(each, task.y, kind, seed) for each in candidates.searched]
        suspects = line_up(training, settings, task, candidates, nodes)
        cases = investigate(suspects, bench, plain.best, sites, settings.keep)
    with stage("end model"):
        goal = Goal(task, *shortcuts_among(cases))
        sample = goal.take(bench.rows)
        if not goal.shortcuts:
            sample = Goal(bench.task if sites is None else bench.task.across(sites))
        choice = best_for(sample, _options(candidates, goal))
        unchanged = not goal.shortcuts and choice.settings == plain.settings
        fitted = ordinary if unchanged else refit(sets, bench, goal, choice)
    with stage("discovery"):
        graph = None
        if nodes:
            searched = candidates.searched[0][bench.rows]
            graph = explain_by_graph(searched, nodes[0], bench.task, sample.shortcuts, settings)

    cost = describe_cost(task, fitted.held_out, ordinary.held_out)
    return _model(candidates, choice, fitted), Findings(
        shortcuts=tuple(describe_cases(cases, task.y, choice.best, cost)),
        held_out=fitted.held_out,
        ordinary_held_out=ordinary.held_out,
        groups=name_groups(task, goal.balanced) if goal.balanced else None,
        groups_given=all(s.nuisance.source in ("column", "environment") for s in goal.balanced),
        weights=goal.weights,
        tried=list_trials(sample, choice, plain.best),
        why_chosen=why_chosen(goal, choice, (sample.task.folds != bench.task.folds).any()),
        featurizer=candidates.featurizer,
        discovery=graph,
        notes=(*candidates.notes, *unmatched(settings.keep, suspects)),
    )


def _environments(training: TrainingSet, rows: Ints) -> Ints | None:
    given = training.environments
    return None if given is None else given.cat.codes.to_numpy(np.intp)[rows]


def _bench_rows(task: Task, seed: int) -> Ints:
    """All rows, or a sample with every class and fold in it."""
    order = np.random.default_rng(seed).permutation(len(task))
    _, each_cell = np.unique(
        (task.y * (task.folds.max() + 1) + task.folds)[order], return_index=True
    )
    return np.union1d(order[:_BENCH_ROWS], order[each_cell])


def _combinations(names: Sequence[str]) -> list[tuple[str, ...]]:
    """All together, and each alone."""
    return list(dict.fromkeys([tuple(names), *((name,) for name in names)]))


def _options(candidates: Candidates, goal: Goal) -> list[tuple[str, ...]]:
    """The combinations of candidate sets that the final model may read."""
    allowed = list(candidates.sets)
    for suspect in (*goal.unopposed, *(s for s in goal.balanced if s.nuisance.named)):
        allowed = [name for name in allowed if name in suspect.nuisance.absent_from] or allowed
    clean = [suspect.nuisance.absent_from for suspect in goal.shortcuts]
    others = [sets for sets in (*clean, candidates.ordinary) if sets and set(sets) <= set(allowed)]
    return list(dict.fromkeys([*_combinations(allowed), *others]))


def _model(candidates: Candidates, choice: Choice, fitted: Refit) -> Model:
    return Model(candidates.featurizer.only(choice.best.design.sets), fitted.end_model)
