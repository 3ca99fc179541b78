"""Each command gives its answer, then a command that runs, on one screen of 100 by 35."""

import io
import shlex
from contextlib import nullcontext, redirect_stderr, redirect_stdout
from math import ceil

import numpy as np
import pandas as pd
import pytest

from overlapcore.cli import main


class Terminal(io.TextIOWrapper):
    def __init__(self):
        super().__init__(io.BytesIO(), "utf-8", write_through=True)

    def isatty(self):
        return True


@pytest.fixture(autouse=True)
def patients(monkeypatch, tmp_path):
    """A table that needs the usual notices: a guessed label, an ID and missing cells."""
    for name in ("compare", "tune"):
        monkeypatch.setattr(f"overlapcore.cli.{name}.open_executor", lambda *_: nullcontext())
    monkeypatch.setenv("COLUMNS", "100")
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    ill = rng.random(300) < 0.15
    table = pd.DataFrame({"id": [f"P{n:03}" for n in range(300)]}).assign(
        age=rng.normal(50 + 15 * ill, 10).round(),
        bmi=rng.normal(25, 4, 300).round(1) * np.where(rng.random(300) < 0.05, np.nan, 1),
        work=rng.choice(["office", "farm", "none"], 300),
        stroke=ill.astype(int),
    )
    table.to_csv("my patients.csv", index=False)
    table.drop(columns="stroke").to_csv("NEW.csv", index=False)
    return table


def screen(line):
    """Both streams in the order in which they came, without the progress bar."""
    with redirect_stdout(shown := Terminal()), redirect_stderr(shown):
        status = main(shlex.split(line))
    text = shown.buffer.getvalue().decode()
    assert status == 0, text
    return [each.rpartition("\r")[2] for each in text.rstrip().split("\n")]


@pytest.mark.parametrize(
    ("arguments", "answer", "folded"),
    [
        ("inspect", "Both overlap and imbalance: the remaining error", "Fisher ratio"),
        ("compare --folds 3", "At ", "Bonferroni"),
        ("tune --folds 2", "At ν = ", "partly lucky"),
        ("predict NEW.csv --learner nb", "'1' is predicted for", "only ranks the rows"),
    ],
)
def test_the_answer_leads_the_next_command_runs_and_details_have_the_rest(
    arguments, answer, folded
):
    name, _, rest = arguments.partition(" ")
    line = f"{name} 'my patients.csv' {rest}"
    lines = screen(line)
    assert sum(max(1, ceil(len(each) / 100)) for each in lines) <= 35
    assert lines[0].startswith(answer)
    assert [each for each in lines if "(ID)" in each] == ["note: Ignored 1 column: 'id' (ID)."]
    assert folded not in " ".join(lines)
    assert folded in " ".join(" ".join(screen(f"{line} --details")).split())
    [command] = (each for each in lines if each.startswith("  overlapcore "))
    screen(command.removeprefix("  overlapcore "))


def test_the_command_after_a_comparison_fits_its_winner_with_its_settings():
    settings = "--ignore work --cost 4 --seed 3"
    lines = screen(f"compare 'my patients.csv' --methods plain --learners nb --folds 3 {settings}")
    screen(next(each for each in lines if "NEW.csv" in each).removeprefix("  overlapcore "))
    screen(f"predict 'my patients.csv' NEW.csv --learner nb {settings} --out typed.csv")
    pd.testing.assert_frame_equal(pd.read_csv("predictions.csv"), pd.read_csv("typed.csv"))


def test_no_command_leads_to_testing_a_setting_on_the_rows_that_chose_it():
    lines = screen("tune 'my patients.csv' --learner svm --C 3,30 --folds 2")
    [command] = (each for each in lines if each.startswith("  overlapcore predict"))
    assert "--C " in command
    assert "overlapcore compare" not in " ".join(screen(command.removeprefix("  overlapcore ")))


@pytest.mark.parametrize(
    "arguments", ["inspect", "compare --folds 2", "tune --folds 2 --nu 0.1,0.3", "predict NEW.csv"]
)
def test_a_leak_is_never_folded_away(patients, arguments):
    patients.assign(paid=100 * patients.stroke).to_csv("NEW.csv", index=False)
    name, _, rest = arguments.partition(" ")
    lines = screen(f"{name} NEW.csv {rest} --label stroke")
    assert "'paid' alone gives the label away" in " ".join(" ".join(lines).split())


@pytest.mark.parametrize("arguments", ["compare", "tune --nu 0.1,0.3 --width 1"])
def test_plain_folds_warn_only_if_rows_are_related(patients, arguments):
    patients.assign(ward=np.arange(300) % 30).to_csv("wards.csv", index=False)
    line = f"{arguments} wards.csv --label stroke --folds 2 --plain-folds"
    assert "do split related rows" in " ".join(screen(f"{line} --group ward"))
    assert "do split related rows" not in " ".join(screen(f"{line} --ignore ward"))


def test_notices_still_explain_a_failure(capsys):
    assert main(["compare", "my patients.csv", "--ratios", "900"]) == 1
    first, *_, last = capsys.readouterr().err.splitlines()
    assert "label column was taken" in first and "cannot reach 900:1" in last


@pytest.mark.parametrize("command", ["compare haberman", "tune haberman", "predict a.csv b.csv"])
def test_an_unknown_metric_is_a_usage_error(command, capsys):
    assert main([*command.split(), "--metric", "logloss"]) == 2
    assert "There is no metric 'logloss'" in capsys.readouterr().err


def test_a_study_fits_the_width_and_gives_a_shared_note_once_a_set(patients):
    patients.assign(ward=np.arange(300) % 30).to_csv("wards.csv", index=False)
    own = "--for wards.csv group=ward --for wards.csv label=stroke"
    options = "--methods plain,class-weights --folds 2 --metric neg_log_loss"
    lines = screen(f"compare haberman wards.csv {own} {options}")
    text = " ".join(" ".join(lines).split())
    assert max(map(len, lines)) <= 100
    assert text.count("no probabilities of its own") == 2
    assert "wards: Stratified folds, keeping together" in text


def test_plain_folds_get_no_promise_that_a_guessed_group_stays_together(patients):
    visits = patients.head(60).loc[np.repeat(range(60), 4)]
    visits.assign(age=visits.age + np.tile([0, 0.1, 0.2, 0.3], 60)).to_csv("v.csv", index=False)
    line = "compare v.csv --methods plain --learners nb --folds 2 --plain-folds"
    said = " ".join(" ".join(screen(line)).split())
    assert "'id' was taken for the group" in said
    assert "so by default they stay in one fold" in said
    assert "Plain folds do split related rows" in said
