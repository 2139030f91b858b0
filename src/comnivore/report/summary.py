"""All that a fit has to tell: as plain lines, as data frames, and as a page."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from comnivore.arrays import Floats
from comnivore.causal.result import Discovery
from comnivore.data.rows import Part
from comnivore.data.training_set import TrainingSet
from comnivore.end_models.model import Model
from comnivore.evaluation.scores import Evaluation
from comnivore.report.advice import mislabelled_rows, scarce_groups
from comnivore.report.estimate import Labels, estimate
from comnivore.report.importances import Probe, importances, most_used_lines
from comnivore.report.profiles import Profile, profile
from comnivore.report.rare_classes import rare_class_warnings
from comnivore.report.record import describe_data, describe_settings
from comnivore.report.sharing import shareable_findings, shareable_profile, shareable_scores
from comnivore.report.wording import closing_lines, headline_scores
from comnivore.settings import Settings
from comnivore.training.findings import Findings

_MISLABELLED_SHOWN = 8
_SHORTCUTS_PROFILED = 6


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Summary:
    """What a fit found. Of the inputs it keeps only the few that the page needs.

    Every `row` in its frames is a row's number in the user's data, from 1.
    """

    labels: Labels
    findings: Findings
    sets_in_model: tuple[str, ...]
    profiles: tuple[Profile, ...]
    examples: tuple[Part, ...]
    """The parts that can be shown. Their cells are a few, by position in the training set."""
    mislabelled: pd.DataFrame
    """The rows whose label looks wrong, the most doubtful first."""
    data: Mapping[str, str]
    settings: Mapping[str, str]
    timings: Mapping[str, float]
    ours: Evaluation | None
    """The model's scores on held-out rows, where the method held any out."""
    ordinary: Evaluation | None
    """The same for ordinary training, unless that is the method."""
    row_count: int
    measure_importances: Callable[[], pd.DataFrame]
    has_examples: bool = True
    """False once `shareable` has taken out the rows and the rare values."""

    @cached_property
    def importances(self) -> pd.DataFrame:
        """The columns and words that the model uses, the most used first."""
        return self.measure_importances()

    @property
    def warnings(self) -> list[str]:
        """What the reader must know beside the headline."""
        # Treating a shortcut evens out the classes, unless that only drops a column.
        is_evened = any(s.acted_on and s.source != "feature" for s in self.findings.shortcuts)
        is_weighted = is_evened or "class weights" in self.data
        return rare_class_warnings(self.ours, self.settings["method"], is_weighted)

    @cached_property
    def estimate(self) -> pd.DataFrame:
        """Each model's `value`, `low` and `high`, overall and on its worst group."""
        rows = [
            {"model": model, "scope": scope, **asdict(score)}
            for model, evaluation in self._evaluations().items()
            for scope, score in headline_scores(evaluation).items()
        ]
        return pd.DataFrame(
            rows, columns=["model", "scope", "name", "rows", "value", "low", "high"]
        )

    @cached_property
    def groups(self) -> pd.DataFrame:
        """Each model's `value`, `low` and `high` on every group, or else on every class."""
        tables = [
            (scores.classes if scores.groups.empty else scores.groups).assign(model=model)
            for model, scores in self._evaluations().items()
        ]
        table = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()
        return table.reindex(columns=["model", "name", "rows", "value", "low", "high"])

    @cached_property
    def shortcuts(self) -> pd.DataFrame:
        """A row per suspected shortcut, with what was done about it and why."""
        columns = ["name", "source", "outcome", "strength", "words", "reason", "concern", "failure"]
        rows = [[getattr(found, name) for name in columns] for found in self.findings.shortcuts]
        return pd.DataFrame(rows, columns=columns)

    @property
    def counts(self) -> dict[str, pd.DataFrame]:
        """For the leading shortcuts, by name: how many rows each label has on each side."""
        return {p.shortcut.name: p.counts for p in self.profiles if not p.counts.empty}

    @property
    def relations(self) -> dict[str, pd.DataFrame]:
        """For the leading shortcuts that are columns: the mean label by environment and band."""
        return {p.shortcut.name: p.relation for p in self.profiles if not p.relation.empty}

    @property
    def most_doubtful(self) -> pd.DataFrame:
        """The first of `mislabelled`, which the page shows."""
        return self.mislabelled.head(_MISLABELLED_SHOWN)

    @cached_property
    def scarce(self) -> pd.DataFrame:
        """The groups that need more data."""
        return scarce_groups(self.labels.name, self.profiles, self.ours)

    @cached_property
    def rows(self) -> pd.DataFrame:
        """Each training row's label, group and weight, for training a model of your own."""
        if not self.has_examples:
            raise AttributeError("A pickled model keeps no training rows, and so no weights.")
        labels, groups, weights = self.labels.spelled(), self.findings.groups, self.findings.weights
        if groups is None:
            groups = labels if self.labels.classes else "all rows"
        return pd.DataFrame(
            {
                "row": self.labels.numbers,
                "label": labels,
                "group": groups,
                "weight": 1.0 if weights is None else weights,
            }
        )

    @property
    def tried(self) -> pd.DataFrame:
        """The models that were compared, their held-out scores, and which was chosen."""
        return self.findings.tried

    @property
    def discovery(self) -> Discovery | None:
        """The fused graph, the verdicts and the voters' reliability, where discovery ran."""
        return self.findings.discovery

    @cached_property
    def candidate_sets(self) -> pd.DataFrame:
        """The encoder, revision and view of each candidate set, and whether it is `in_model`."""
        table = pd.DataFrame([each.describe() for each in self.findings.sets])
        return table.assign(in_model=table["name"].isin(self.sets_in_model))

    @cached_property
    def record(self) -> pd.DataFrame:
        """The data's counts, the settings, and each stage's seconds."""
        sections: dict[str, Mapping[str, object]]
        sections = {"data": self.data, "settings": self.settings, "seconds": self.timings}
        rows = [(name, *item) for name, section in sections.items() for item in section.items()]
        return pd.DataFrame(rows, columns=["section", "name", "value"])

    def lines(self) -> list[str]:
        """Which shortcut was found, what was done about it, and the estimated effect."""
        method = self.settings["method"]
        headline, *rest = closing_lines(self.findings, method, self.ours, self.ordinary)
        used = most_used_lines(self.importances)
        return [headline, *self.warnings, *rest, *[""] * bool(used), *used]

    def to_html(self) -> str:
        """The report as one page that loads nothing from outside."""
        from comnivore.report.pages import fit_page

        return fit_page(self)

    def shareable(self) -> "Summary":
        """The figures alone, as a model's folder and a pickle hold them."""
        if not self.has_examples:
            return self
        labels, groups, nothing = self.labels, self.findings.groups, np.empty(0, np.intp)
        return replace(
            self,
            labels=replace(labels, y=nothing, units=nothing, numbers=nothing),
            findings=shareable_findings(self.findings),
            profiles=tuple(shareable_profile(each, labels) for each in self.profiles),
            examples=(),
            mislabelled=mislabelled_rows(labels, None, None),
            ours=shareable_scores(self.ours, groups, labels),
            ordinary=shareable_scores(self.ordinary, groups, labels),
            measure_importances=self.importances.copy,
            has_examples=False,
        )

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def _repr_html_(self) -> str:
        from comnivore.pages.rendering import framed

        return framed(self.to_html())

    def _evaluations(self) -> dict[str, Evaluation]:
        both = {"this model": self.ours, "ordinary training": self.ordinary}
        return {model: scores for model, scores in both.items() if scores is not None}


def summarise(
    training: TrainingSet,
    settings: Settings,
    model: Model,
    findings: Findings,
    timings: Mapping[str, float],
) -> Summary:
    """Take from the training set what the report needs. The rest is worked out when asked for."""
    source_rows = np.arange(len(training)) if training.source_rows is None else training.source_rows
    units = training.units if findings.units is None else findings.units
    labels = Labels(training.label, training.y, training.classes, units, source_rows + 1)
    notes, sets = training.notes + findings.notes, findings.sets + model.sets
    sets = tuple({each.name: each for each in sets}.values())
    findings = replace(findings, notes=tuple(dict.fromkeys(notes)), sets=sets)
    leading = findings.shortcuts[:_SHORTCUTS_PROFILED]
    profiles = tuple(profile(shortcut, training, settings.seed) for shortcut in leading)
    mislabelled = mislabelled_rows(labels, findings.held_out, findings.ordinary_held_out)
    shown = [row for found in profiles for cell in found.cells for row in cell.examples]
    shown += list(mislabelled.index[:_MISLABELLED_SHOWN])

    def scores(held_out: Floats | None) -> Evaluation | None:
        return None if held_out is None else estimate(labels, held_out, findings.groups)

    probe = Probe.of(model, training.rows, training.classes, settings.seed)
    return Summary(
        labels=labels,
        findings=findings,
        sets_in_model=tuple(each.name for each in model.sets),
        profiles=profiles,
        examples=tuple(
            replace(part, cells={row: part.cells[row] for row in shown})
            for part in training.rows.parts
            if part.kind.shown_as
        ),
        mislabelled=mislabelled,
        data=describe_data(training),
        settings=describe_settings(settings),
        timings=dict(timings),
        ours=scores(findings.held_out),
        ordinary=None if settings.method == "erm" else scores(findings.ordinary_held_out),
        row_count=len(training),
        measure_importances=partial(importances, probe),
    )
