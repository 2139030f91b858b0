from dataclasses import replace

import pytest

from comnivore.settings import Settings
from comnivore.training.findings import Findings


def test_the_lines_say_what_was_found_what_was_done_and_the_effect(fit, summary_of):
    assert summary_of(*fit(), notes=("A column leaks the label.",)).lines() == [
        "Shortcut found: background. The model was trained not to rely on it. "
        "To undo that, add `--keep background`.",
        "  background (ocean): goes very strongly with the label. "
        "Rows that go against background were given more weight.",
        "",
        "Estimated accuracy on held-out rows (95% intervals, groups inferred):",
        "                this model             ordinary training",
        "  worst group   100% (72.2% to 100%)   0.0% (0.0% to 36.6%)",
        "  overall       100% (99.0% to 100%)   95.0% (92.2% to 96.8%)",
        "",
        "Note: A column leaks the label.",
    ]


@pytest.mark.parametrize(
    ("change", "start", "phrase"),
    [
        ({"outcome": "unconfirmed"}, "Likely shortcut: background.", "data cannot confirm"),
        ({"outcome": "left alone"}, "No shortcut found.", "left it alone"),
        ({"outcome": "kept"}, "No shortcut treated.", "You chose to keep background"),
        ({"strength": 0.02}, "Guarded against background.", "has little to do with it"),
    ],
)
def test_each_outcome_is_told_as_plainly(fit, summary_of, change, start, phrase):
    training, findings = fit()
    shortcuts = (replace(findings.shortcuts[0], **change),)
    first = summary_of(training, findings, shortcuts=shortcuts).lines()[0]
    assert first.startswith(start)
    assert phrase in first


def test_a_method_that_does_not_look_never_claims_that_there_is_no_shortcut(fit, summary_of):
    training, findings = fit()
    plain = Findings(held_out=findings.held_out, ordinary_held_out=findings.held_out)
    lines = summary_of(training, plain, settings=Settings(method="erm")).lines()
    assert lines[0].startswith("Trained with erm.")
    assert not any("ordinary training" in line for line in lines)
    assert summary_of(training, plain).lines()[0].endswith("This is the ordinary model.")


def test_a_cost_or_an_uncertain_gain_is_explained(fit, summary_of):
    training, findings = fit()
    swapped = {"held_out": findings.ordinary_held_out, "ordinary_held_out": findings.held_out}
    assert "the shortcut still works" in summary_of(training, findings, **swapped).lines()[-1]
    nearly_as_good = findings.held_out.copy()
    nearly_as_good[2] = [0.2, 0.8]
    lines = summary_of(training, findings, ordinary_held_out=nearly_as_good).lines()
    assert "intervals overlap" in lines[-1]


def test_many_shortcuts_still_take_a_few_lines(fit, summary_of):
    training, findings = fit()
    first = findings.shortcuts[0]
    shortcuts = tuple(replace(first, name=f"x{k}", reason=f"Why {k}.") for k in range(100))
    cleared = (replace(first, name="blur", outcome="left alone", strength=0.5),)
    lines = summary_of(training, findings, shortcuts=shortcuts + cleared).lines()
    assert lines[0].startswith("Shortcuts found: x0, x1, x2 and 97 more.")
    assert lines[6:9] == [
        "  The report lists 95 more.",
        "  Also checked, and left alone: blur.",
        "",
    ]


def test_phrases_are_quoted_and_share_a_line_if_they_share_a_reason(fit, summary_of):
    training, findings = fit()
    phrase = replace(findings.shortcuts[0], source="phrase", reason="It was masked.")
    shortcuts = tuple(replace(phrase, name=word, words=(word,)) for word in ("bad", "horror"))
    lines = summary_of(training, findings, shortcuts=shortcuts).lines()
    assert lines[1:3] == ["  'bad' and 'horror': each goes with the label. It was masked.", ""]


def test_a_name_cannot_steer_the_terminal(fit, summary_of):
    assert all(line.isprintable() for line in summary_of(*fit(name="a\x1b[2J\nb")).lines())
