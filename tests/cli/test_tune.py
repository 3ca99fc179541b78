import json
import pickle
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from overlapcore import fit_model, load_dataset, tune
from overlapcore.cli import main
from overlapcore.experiments import ExperimentSpec
from overlapcore.io.writing import to_csv

GRID = ["--nu", "0.05,0.3", "--width", "0.3,1", "--folds", "3"]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = load_dataset("gaussians", rows=120, ratio=3)
    table = data.X.round(3).assign(plan=["Gold", "basic", "trial"] * 40, left=data.y)
    table.insert(0, "customer id", [f"secret-{n}" for n in range(120)])
    table.to_csv("old.csv", index=False)
    new = table.drop(columns="left").iloc[::3, ::-1].assign(plan=["gold ", "trial"] * 20)
    new.assign(**{"customer id": "new"}).to_csv("NEW.csv", index=False)

    def command(*words, status=0):
        workers = [] if words[0] == "predict" else ["--workers", "1"]
        assert main([*words, *workers]) == status
        return capsys.readouterr()

    return command


def test_the_answer_and_a_next_command_that_works_fit_one_screen(run):
    printed = run("tune", "old.csv", "--folds", "2", "--report", "r.html", "--out", "cells.csv")
    assert len((printed.out + printed.err).splitlines()) <= 35
    found = tune("separating", load_dataset("old.csv"), cv=2)
    assert found.verdict() in " ".join(printed.out.split())
    assert pd.read_csv("cells.csv")["score"].tolist() == pytest.approx(found.scores["score"])
    run(*shlex.split(printed.out.splitlines()[-1])[1:])
    assert Path("predictions.csv").read_bytes() == to_csv(found.fit().predict_table("NEW.csv"))
    assert "overlapcore tune old.csv --method separating" in Path("r.html").read_text("utf-8")


@pytest.mark.parametrize("saving", [[], ["--save-spec", "t.json"]])
def test_predict_gets_the_columns_that_were_tuned_and_by_default_no_give_away(run, saving):
    y = np.arange(400) % 2
    table = pd.DataFrame({"x": np.random.default_rng(0).normal(y), "paid": 100 * y, "label": y})
    table.to_csv("old.csv", index=False)
    Path("NEW.csv").write_text("x,paid\n-1,0\n2,0\n")  # Nothing is paid yet.

    def tuned(*options):
        asked = ["--learner", "svm", "--C", "1,10", "--metric", "accuracy", *options]
        printed = run("tune", "old.csv", *asked, *saving, "--report", "r.html")
        assert (printed.out + printed.err).count("gives the label away") == 1
        (again,) = re.findall("overlapcore tune [^<]*", Path("r.html").read_text("utf-8"))
        assert ("--keep-giveaways" in again) == bool(options)
        run(*shlex.split(printed.out.splitlines()[-1])[1:])
        score = float(re.search(r"expect Accuracy ([\d.]+)", printed.out)[1])
        return printed.out, score, list(pd.read_csv("predictions.csv")["prediction"])

    _, score, predicted = tuned()
    assert score == pytest.approx(0.69, abs=0.06)  # Unit Gaussians, 1 apart: Φ(0.5).
    assert predicted == [0, 1]
    answer, score, predicted = tuned("--keep-giveaways")
    assert (score, predicted) == (1, [0, 0])
    assert answer.startswith("Column 'paid' alone gives the label away.") and "--ignore" in answer


def test_a_best_setting_that_misses_the_rare_class_says_so_and_can_still_predict(run):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 2)), columns=["a", "b"])
    noise.assign(label=np.arange(400) % 20 == 0).to_csv("noise.csv", index=False)
    printed = run("tune", "noise.csv", *GRID)
    assert "finds 0% of the “True” rows. To find more, give" in printed.out.splitlines()[1]
    assert "finds 0%" not in printed.err
    assert printed.out.splitlines()[-1].startswith("  overlapcore predict noise.csv")
    assert "finds 0%" not in run("tune", "noise.csv", *GRID, "--cost", "20").out


def test_json_has_pythons_numbers_and_a_single_value_holds_still(run):
    printed = json.loads(run("tune", "old.csv", *GRID, "--C", "3", "--ratio", "5", "--json").out)
    grid = {"nu": [0.05, 0.3], "width": [0.3, 1]}
    found = tune("separating", load_dataset("old.csv"), grid=grid, cv=3, C=3, ratios=5)
    assert (printed["score"], printed["best_params"]) == (found.score, found.best_params)
    held = json.loads(run("tune", "old.csv", "--nu", "0.2", "--folds", "2", "--json").out)
    assert list(held["best_params"]) == ["width"]


@pytest.mark.parametrize(
    "grid",
    [
        GRID,
        ["--grid", "nu[B]=0.02,0.4"],
        ["--learner", "knn", "--grid", "n_neighbors=1,15"],
        ["--method", "sce-svm", "--C", "0.3,10", "--cost", "3"],
    ],
)
def test_a_tuned_spec_gives_the_best_cell_and_is_tested_only_on_other_rows(run, grid):
    tuned = json.loads(run("tune", "old.csv", *grid, "--json", "--save-spec", "s.json").out)
    printed = run("compare", "--spec", "s.json").out
    assert "too high to test" in " ".join(printed.split())
    table = printed.split("\n\n")[1].splitlines()
    row = next(line for line in table if line.strip().startswith(tuned["method"] + " "))
    assert f"{tuned['best_score']:.3f}" in row and "tuned on these rows" in row
    other = pd.read_csv("old.csv")
    other.to_csv("renamed.csv", index=False)
    assert "tuned on these rows" in run("compare", "renamed.csv", "--spec", "s.json").out
    other.iloc[:, 1] += 0.01
    other.to_csv("other.csv", index=False)
    assert "tuned on" not in run("compare", "other.csv", "--spec", "s.json").out


@pytest.mark.filterwarnings("ignore:These rows are unlike")
@pytest.mark.parametrize(
    ("method", "settings"),
    [("reference", {"budget": 7}), ("separating-tuned", {}), ("sce-svm", {"cost": 4})],
)
def test_a_pickled_model_gives_the_commands_predictions_anew(run, tmp_path, method, settings):
    flags = [word for name, value in settings.items() for word in (f"--{name}", str(value))]
    printed = run("predict", "old.csv", "NEW.csv", "--method", method, *flags)
    pickled = pickle.dumps(fit_model(method, load_dataset("old.csv"), **settings))
    (tmp_path / "old.csv").unlink()
    script = (
        "import pickle, sys; from overlapcore.io import to_csv; "
        "sys.stdout.buffer.write(to_csv(pickle.load(sys.stdin.buffer).predict_table('NEW.csv')))"
    )
    anew = subprocess.run([sys.executable, "-c", script], input=pickled, capture_output=True)
    assert anew.stdout.decode() == printed.out, anew.stderr
    assert b"secret" not in pickled
    assert ("\nsetting: Inner folds" in printed.err) == (method == "separating-tuned")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--grid", "C"], "--grid takes a name and values"),
        (["--nu", "0.1,many"], "nu: should be a valid number"),
        (["--nu", "0.1", "--width", "1"], "Nothing is left to tune"),
        (["--learner", "nb"], "Say what to tune (--grid)"),
        (["--method", "sce-svm", "--learner", "nb"], "its own learner"),
    ],
)
def test_bad_input_names_its_cause(run, words, message):
    assert message in run("tune", "old.csv", *words, status=1).err


@pytest.mark.parametrize(
    ("grid", "marked"),
    [
        (["--learner", "svm"], {"svm", "rbf-svm"}),
        (["--learner", "rbf-svm", "--gamma", "0.1,1"], {"rbf-svm"}),
    ],
)
def test_every_method_that_takes_a_tuned_c_is_marked_and_so_is_an_added_baseline(run, grid, marked):
    run("tune", "old.csv", *grid, "--C", "0.1,10", "--save-spec", "s.json")
    spec = ExperimentSpec.from_json(Path("s.json").read_bytes())
    spec = spec.replace(methods=["smote"], learners=["svm", "rbf-svm", "nb"])
    found = {(each.method, each.learner) for each in spec.contenders if each.tuned_on}
    assert found == {(method, learner) for method in ("smote", "plain") for learner in marked}
