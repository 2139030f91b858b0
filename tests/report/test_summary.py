import io
import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from comnivore.report.spreadsheet import to_csv
from comnivore.settings import Settings
from comnivore.training.findings import Findings
from tests.helpers import unchecked_rows


def test_the_estimate_sets_ordinary_training_beside_ours(fit, summary_of):
    estimate = summary_of(*fit()).estimate.set_index(["model", "scope"])
    assert estimate["value"].to_dict() == {
        ("this model", "worst group"): 1.0,
        ("this model", "overall"): 1.0,
        ("ordinary training", "worst group"): 0.0,
        ("ordinary training", "overall"): 0.95,
    }
    assert estimate.loc[("this model", "worst group"), "low"] == pytest.approx(0.722, abs=1e-3)


def test_counts_and_scarce_groups_show_the_rare_cells(fit, summary_of):
    summary = summary_of(*fit())
    assert summary.counts["background"].to_numpy().tolist() == [[190, 10], [10, 190]]
    assert summary.scarce["rows"].tolist() == [10, 10]


def test_a_cell_with_no_rows_is_the_first_to_need_data(fit, summary_of):
    training, findings = fit()
    shortcut = findings.shortcuts[0]
    levels = shortcut.levels.copy()
    levels[training.y == 1] = "place 1"
    scarce = summary_of(training, findings, shortcuts=(replace(shortcut, levels=levels),)).scarce
    assert scarce["rows"].tolist() == [0, 10]
    assert "waterbird" in scarce["group"][0]
    assert "place 0" in scarce["group"][0]


def test_examples_come_from_their_cells_and_the_rare_cells_come_first(fit, summary_of):
    training, findings = fit("texts")
    cells = summary_of(training, findings).profiles[0].cells
    assert [(cell.rows, cell.rare) for cell in cells] == [(10, True)] * 2 + [(190, False)] * 2
    for cell in cells:
        for row in cell.examples:
            assert training.classes[training.y[row]] == cell.label
            assert findings.shortcuts[0].levels[row] == cell.side


def test_with_many_classes_a_labels_rare_sides_are_told_as_one(fit, summary_of):
    training, findings = fit(classes="abcde", rows=1000)
    shortcut = findings.shortcuts[0]
    levels = shortcut.levels.copy()
    levels[0] = "place 3"
    summary = summary_of(training, findings, shortcuts=(replace(shortcut, levels=levels),))
    assert summary.scarce["rows"].tolist() == [10, 10, 10, 10, 11]
    assert summary.scarce["group"].iloc[-1] == "bird=a, background=unusual"


def test_rows_are_numbered_as_in_the_users_file(fit, summary_of):
    training, findings = fit()
    findings.held_out[5] = findings.ordinary_held_out[5] = [0.97, 0.03]
    summary = summary_of(replace(training, source_rows=np.arange(400) + 2), findings)
    saved = pd.read_csv(io.BytesIO(to_csv(summary.mislabelled).encode()))
    assert saved.to_dict("records") == [
        {"row": 8, "label": "waterbird", "predicted": "landbird", "probability": 0.97}
    ]
    assert summary.rows.iloc[2].tolist() == [5, "landbird", "landbird, place 1", 10]


def test_a_label_that_ordinary_training_agrees_with_is_not_doubted(fit, summary_of):
    training, findings = fit()
    findings.held_out[5] = [0.97, 0.03]
    assert summary_of(training, findings).mislabelled.empty


def test_a_number_far_from_its_prediction_is_doubted(fit, summary_of):
    training, _ = fit()
    truth = np.linspace(0, 10, 400)
    y = truth + np.random.default_rng(0).normal(0, 0.1, 400)
    y[7] = 70
    summary = summary_of(replace(training, y=y, classes=()), Findings(held_out=truth))
    assert summary.mislabelled[["row", "label"]].to_numpy().tolist() == [[8, 70]]
    assert summary.estimate["scope"].tolist() == ["overall"]


def test_only_the_full_page_holds_a_training_row(fit, summary_of):
    training, findings = fit("texts")
    findings.held_out[5] = findings.ordinary_held_out[5] = [0.97, 0.03]
    summary = summary_of(training, findings)
    for part in ("Long opening", "mislabelled.csv", "Row 6"):
        assert part in summary.to_html()
        assert part not in summary.shareable().to_html()
    pd.testing.assert_frame_equal(summary.shareable().estimate, summary.estimate)


def test_a_summary_keeps_only_the_inputs_that_it_shows(fit, summary_of):
    training, findings = fit("texts")
    texts = unchecked_rows("text", [f"secret {row}" for row in range(400)])
    assert pickle.dumps(summary_of(replace(training, rows=texts), findings)).count(b"secret") == 16


def test_empty_findings_give_empty_frames(fit, summary_of):
    summary = summary_of(fit()[0], Findings())
    for name in ("estimate", "groups", "shortcuts", "scarce", "mislabelled", "tried"):
        assert getattr(summary, name).empty
    assert (summary.rows["weight"] == 1).all()


def test_the_record_names_settings_but_no_address(fit, summary_of):
    def sepia(image):
        return image

    settings = Settings(views=("blur", sepia), cluster="tcp://scheduler:8786", seed=3)
    record = summary_of(*fit(), settings=settings).record.set_index("name")["value"]
    assert record[["rows", "views", "cluster", "seed", "encoding"]].tolist() == [
        "400",
        "blur, sepia",
        "yes",
        "3",
        75.0,
    ]


def test_summarising_loads_no_template_engine():
    code = "import sys, comnivore.report.summary; sys.exit('jinja2' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
