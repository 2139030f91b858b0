"""Findings in plain words, for the terminal and the page alike."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from comnivore.evaluation.scores import Evaluation, Score
from comnivore.pages.figures import figure, interval, listed
from comnivore.shortcuts.nuisance import Shortcut
from comnivore.training.findings import Findings

_SHORTCUTS_PRINTED = 5
_WORDS_PRINTED = 5
_NAMED = 3
_GLARING, _SLIGHT = 0.7, 0.1
_VIEWS = {"bw": "black and white", "zoom": "enlarged"}
_STRENGTHS = {_GLARING: "very strongly", 0.4: "strongly", 0.2: "moderately", _SLIGHT: "weakly"}


@dataclass(frozen=True)
class Conclusion:
    """The result of a fit in a headline and a sentence."""

    status: Literal["treated", "unconfirmed", "warning", "clear", "not searched"]
    headline: str
    detail: str


def conclude(findings: Findings, method: str) -> Conclusion:
    """The gravest thing first. The rest follows in the detail."""
    found = _of_shortcuts(findings, method)
    if findings.leaks:
        columns = listed([repr(name) for name in findings.leaks])
        detail = (
            f"The label can be told almost perfectly from {columns} alone. If that is not known "
            "before the label is, the estimate means nothing: add "
            f"{_option('ignore', findings.leaks)}."
        )
        warning = Conclusion("warning", f"Possible leak: {columns}", detail)
    elif not findings.beats_guessing:
        detail = "The held-out rows do not show that the model has learned anything of the label."
        warning = Conclusion("warning", "No better than guessing", detail)
    else:
        return found
    if found.status in ("clear", "not searched"):
        return warning
    return replace(warning, detail=f"{warning.detail} {found.headline}. {found.detail}")


def _of_shortcuts(findings: Findings, method: str) -> Conclusion:
    def having(*states: str) -> list[Shortcut]:
        return [each for each in findings.shortcuts if {each.outcome, each.concern} & {*states}]

    acted, failing = having("treated", "unconfirmed"), having("fails")[:1]
    if acted:
        told = _acted_on(acted, having("unconfirmed"))
        chosen = [each.name for each in acted if not each.named]
        undo = f"To undo that, add {_option('keep', chosen)}." if 0 < len(chosen) <= _NAMED else ""
        also = [f"It may still rely on {_names([s])}: {_other_choice([s])}" for s in failing]
        return replace(told, detail=_sentences(acted[0].failure, told.detail, undo, *also))
    if failing:
        doubt = f"The evidence is too weak to act on, so {_other_choice(failing)}"
        headline = f"Possible shortcut, not treated: {_names(failing)}"
        return Conclusion("warning", headline, _sentences(failing[0].failure, doubt))
    if untested := having("untested"):
        detail = (
            f"Too few rows go against {_it(untested)} to tell {_it(untested)} from the label, so "
            f"the model may well rely on {_it(untested)}. Add such rows."
        )
        return Conclusion("warning", f"Untested suspect: {_names(untested)}", detail)
    if watched := having("watch"):
        detail = (
            "A column stays unless it behaves as an effect of the label. To leave one out, add "
            f"{_option('avoid', [watched[0].name])}."
        )
        headline = f"No column dropped. Watch {_names(watched)}"
        return Conclusion(
            "warning", headline, f"The tie to the label differs by environment. {detail}"
        )
    if kept := having("kept"):
        detail = f"You chose to keep {_names(kept)}, so the model may rely on {_it(kept)}."
        return Conclusion("clear", "No shortcut treated", detail)
    if suspects := having("left alone"):
        detail = f"Comnivore checked {_names(suspects)}, and left {_it(suspects)} alone."
        return Conclusion("clear", "No shortcut found", detail + _if_ordinary(findings))
    if method != "auto":
        detail = "This method names no shortcuts, which does not mean that the data has none."
        return Conclusion("not searched", f"Trained with {method}", detail)
    detail = "Nothing that Comnivore could measure acts as a shortcut in this data."
    return Conclusion("clear", "No shortcut found", detail + _if_ordinary(findings))


def closing_lines(
    findings: Findings, method: str, ours: Evaluation | None, ordinary: Evaluation | None
) -> list[str]:
    """The few lines that end `fit`: what was found, what was done, and the estimated effect."""
    conclusion = conclude(findings, method)
    lines = [f"{conclusion.headline}. {conclusion.detail}"]
    lines += _shortcut_lines(findings.shortcuts)
    if ours is not None:
        lines += ["", *_estimate_lines(findings, ours, ordinary)]
    if findings.notes:
        lines += ["", *(f"Note: {note}" for note in findings.notes)]
    # A name from the user's data must not break a line or steer the terminal.
    return ["".join(c if c.isprintable() else " " for c in line) for line in lines]


def headline_scores(evaluation: Evaluation) -> dict[str, Score]:
    """The worst group or class, where there is one, and the overall score."""
    if evaluation.groups.empty and evaluation.classes.empty:
        return {"overall": evaluation.overall}
    worst = "worst class" if evaluation.groups.empty else "worst group"
    return {worst: evaluation.worst_group, "overall": evaluation.overall}


def caveat(findings: Findings, ours: Evaluation, ordinary: Evaluation | None) -> str:
    """What a reader could get wrong from the figures alone, or nothing."""
    outcomes = {shortcut.outcome for shortcut in findings.shortcuts}
    if "unconfirmed" in outcomes:
        return "These figures cannot show how a model does on rows that go against the shortcut."
    if "treated" not in outcomes or ordinary is None:
        return ""
    better, worse = ours.worst_group, ordinary.worst_group
    if ours.metric == "rmse":
        better, worse = worse, better
    if better.value < worse.value:
        return (
            "Ordinary training scores better here, where the shortcut still works. "
            "This model is meant for data in which it stops working."
        )
    if better.low <= worse.high:
        return "On the worst group the intervals overlap, so the gain there is uncertain."
    return ""


def name_of(shortcut: Shortcut) -> str:
    """A phrase is quoted, or "checked bad and horror" would read as our own words."""
    is_phrase = shortcut.source == "phrase" and shortcut.name in shortcut.words
    return f"'{shortcut.name}'" if is_phrase else shortcut.name


def telling_words(shortcut: Shortcut) -> list[str]:
    """The words that describe a shortcut, less those that its name already has."""
    if shortcut.source == "word list":
        return []
    return [word for word in shortcut.words if word not in shortcut.name.split(" / ")]


def view_in_words(view: str) -> str:
    """A view's specification for someone who has never typed one.

    >>> view_in_words("subject+bw")
    'subject, black and white'
    """
    return ", ".join(_VIEWS.get(step, step) for step in view.split("+"))


def strength(value: float) -> str:
    """How something goes with the label, as an adverb."""
    return next((word for least, word in _STRENGTHS.items() if value >= least), "very weakly")


def _acted_on(acted: list[Shortcut], unconfirmed: list[Shortcut]) -> Conclusion:
    noun = "shortcut" if len(acted) == 1 else "shortcuts"
    done = f"The model was trained not to rely on {_it(acted)}."
    if len(unconfirmed) == len(acted):
        doubt = f"The data cannot confirm this choice: too few rows go against {_it(acted)}."
        return Conclusion("unconfirmed", f"Likely {noun}: {_names(acted)}", f"{done} {doubt}")
    if unconfirmed:
        done += f" The data cannot confirm this choice for {_names(unconfirmed)}."
    if all(s.strength < _SLIGHT and s.source != "feature" for s in acted):
        detail = f"{done} The label has little to do with {_it(acted)} in this data."
        return Conclusion("treated", f"Guarded against {_names(acted)}", detail)
    return Conclusion("treated", f"{noun.capitalize()} found: {_names(acted)}", done)


def _other_choice(shortcuts: list[Shortcut]) -> str:
    return f"look at its rows, and to train against it add {_option('avoid', [shortcuts[0].name])}."


def _option(option: str, names: Sequence[str]) -> str:
    """As it is typed in a shell, and set off from the full stop after it."""
    return "`" + " ".join(f"--{option} {shlex.quote(name)}" for name in names) + "`"


def _sentences(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def _if_ordinary(findings: Findings) -> str:
    ours, ordinary = findings.held_out, findings.ordinary_held_out
    same = (
        ours is not None and ordinary is not None and np.array_equal(ours, ordinary, equal_nan=True)
    )
    return " This is the ordinary model." if same else ""


def _shortcut_lines(shortcuts: Sequence[Shortcut]) -> list[str]:
    """A line for each reason. Beside real shortcuts, the lesser suspects are only named."""
    any_real = any(each.outcome != "left alone" or each.concern for each in shortcuts)
    alike: dict[str, list[Shortcut]] = {}
    cleared = []
    for each in shortcuts:
        is_minor = each.outcome == "left alone" and not each.concern and each.strength < _GLARING
        if any_real and is_minor:
            cleared.append(each)
        else:
            alike.setdefault(each.reason, []).append(each)
    batches = list(alike.values())
    lines = [f"  {_subject(batch)} {batch[0].reason}" for batch in batches[:_SHORTCUTS_PRINTED]]
    if rest := sum(map(len, batches[_SHORTCUTS_PRINTED:])):
        lines.append(f"  The report lists {rest} more.")
    if cleared:
        lines.append(f"  Also checked, and left alone: {_names(cleared)}.")
    return lines


def _subject(shortcuts: list[Shortcut]) -> str:
    if len(shortcuts) > 1:
        return f"{_names(shortcuts)}: each goes with the label."
    words = ", ".join(telling_words(shortcuts[0])[:_WORDS_PRINTED])
    name = f"{_names(shortcuts)} ({words})" if words else _names(shortcuts)
    return f"{name}: goes {strength(shortcuts[0].strength)} with the label."


def _estimate_lines(findings: Findings, ours: Evaluation, ordinary: Evaluation | None) -> list[str]:
    def column(heading: str, evaluation: Evaluation) -> list[str]:
        metric, scores = evaluation.metric, headline_scores(evaluation).values()
        return [heading, *(f"{figure(s.value, metric)} ({interval(s, metric)})" for s in scores)]

    columns = [["", *headline_scores(ours)], column("this model", ours)]
    if ordinary is not None and not _if_ordinary(findings):
        columns.append(column("ordinary training", ordinary))
    padded = [[cell.ljust(max(map(len, cells))) for cell in cells] for cells in columns]
    measure = "accuracy" if ours.metric == "accuracy" else "error (RMSE)"
    origin = "given" if findings.groups_given else "inferred"
    groups = "" if ours.groups.empty else f", groups {origin}"
    lines = [f"Estimated {measure} on held-out rows (95% intervals{groups}):"]
    lines += [f"  {'   '.join(row)}".rstrip() for row in zip(*padded, strict=True)]
    return [*lines, f"  {doubt}"] if (doubt := caveat(findings, ours, ordinary)) else lines


def _names(shortcuts: list[Shortcut]) -> str:
    return listed([name_of(shortcut) for shortcut in shortcuts])


def _it(shortcuts: list[Shortcut]) -> str:
    return "it" if len(shortcuts) == 1 else "them"
