"""Bad input gets one line, and loses nothing."""

import signal
import subprocess
import sys

import pandas as pd
import pytest


@pytest.mark.parametrize(
    ("options", "named"),
    [
        (["--label", "outcome"], "'outcome'"),
        (["--env", "hospitl"], "Did you mean 'hospital'"),
        (["--method", "[magic]"], "'[magic]'"),
        (["--method", "irm"], "needs groups"),
        (["--val", "nowhere.csv"], "nowhere.csv"),
        (["--knowledge", "nowhere.json"], "nowhere.json"),
        (["--encoder", "pixels"], "a table"),
    ],
)
def test_a_bad_option_is_named_and_leaves_no_model(refusal, clinic, tmp_path, options, named):
    assert named in refusal("fit", clinic / "train.csv", "--out", tmp_path / "model", *options)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "named"),
    [("a,label\n1,cat\n2,cat\n", "one class, 'cat'"), ("a,label\n1,cat\ninf,dog\n", "'a' is inf")],
)
def test_a_bad_table_is_named(refusal, tmp_path, text, named):
    (tmp_path / "data.csv").write_text(text)
    assert named in refusal("fit", tmp_path / "data.csv", "--out", tmp_path / "model")


@pytest.mark.parametrize("text", ['["a cat"]', '{"cat": null}', '{"cat": "a pet",}'])
def test_bad_descriptions_are_named(refusal, clinic, tmp_path, text):
    (tmp_path / "classes.json").write_text(text)
    options = ["--out", tmp_path / "model", "--knowledge", tmp_path / "classes.json"]
    assert "classes.json" in refusal("fit", clinic / "train.csv", *options)


def test_all_unreadable_images_are_named_and_no_row_goes_out(run, refusal, bars, tmp_path):
    fit = ["fit", bars, "--encoder", "pixels", "--method", "erm", "--out", tmp_path / "model"]
    run(*fit)
    for name in ("flat/03.png", "upright/17.png"):
        (bars / name).write_text(f"not {name}")
    for command in (fit, ["predict", tmp_path / "model", bars]):
        line = refusal(*command)
        assert "03.png" in line
        assert "17.png" in line


def test_no_output_replaces_an_input(refusal, clinic, tmp_path):
    model, train, test = (clinic / name for name in ("model", "train.csv", "test.csv"))
    before = {path: path.read_bytes() for path in clinic.rglob("*.*")}
    for command in (
        ["fit", train, "--out", train],
        ["fit", train, "--out", clinic],
        ["fit", train, "--out", tmp_path / "model", "--weights", train],
        ["fit", train, "--out", model, "--weights", model / "weights.csv"],
        ["predict", model, test, "--out", test],
        ["predict", model, test, "--out", model / "model.json"],
        ["evaluate", model, test, "--report", model / "report.html"],
        ["compare", train, "--test", test, "--report", test],
        ["discover", train, "--report", train],
        ["embed", train, "--out", train],
    ):
        assert str(command[-1]) in refusal(*command)
    assert before == {path: path.read_bytes() for path in clinic.rglob("*.*")}


def test_no_output_replaces_a_listed_image(refusal, bars, tmp_path):
    (tmp_path / "list.csv").write_text("image\nbars/flat/00.png\n")
    line = refusal("embed", tmp_path / "list.csv", "--out", bars / "flat" / "00.png")
    assert "part of the input" in line


def test_an_unwritable_out_fails_before_the_data_is_read(refusal, clinic):
    line = refusal("fit", "nowhere.csv", "--out", clinic / "train.csv" / "model")
    assert "cannot be written" in line


@pytest.mark.parametrize("stop", ["close the pipe", "ctrl-c"])
def test_stopping_is_quiet(clinic, tmp_path, stop):
    pd.concat([pd.read_csv(clinic / "test.csv")] * 100).to_csv(tmp_path / "many.csv", index=False)
    command = [
        sys.executable,
        "-m",
        "comnivore",
        "predict",
        clinic / "model",
        tmp_path / "many.csv",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"prediction")
        if stop == "ctrl-c":
            process.send_signal(signal.SIGINT)
            process.stdout.read()
        else:
            process.stdout.close()
        assert process.stderr.read() == b""
        assert process.wait() != 0
