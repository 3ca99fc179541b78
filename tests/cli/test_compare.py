import io
import json
import re
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from overlapcore import load_dataset
from overlapcore.cli import main
from overlapcore.models import svdd

QUICK = ["--learners", "nb", "--folds", "3"]


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture(autouse=True)
def in_this_process(monkeypatch, tmp_path):
    """Starting workers costs seconds, and the runner's tests show that they change no number."""
    monkeypatch.setattr("overlapcore.cli.compare.open_executor", lambda *_: nullcontext())
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def own_file(tmp_path):
    rows = [f"{'=ill' if i % 6 == 0 else 'well'},{i % 7},{i * 37 % 11}" for i in range(24)]
    (tmp_path / "own.csv").write_text("\n".join(["state,a,b", *rows]))
    return ["own.csv", "--label", "state"]


@pytest.mark.parametrize(("keeping", "accuracy"), [([], 0.69), (["--keep-giveaways"], 1)])
def test_a_give_away_is_left_out_unless_kept_and_the_spec_remembers(capsys, keeping, accuracy):
    y = np.arange(400) % 2  # Unit Gaussians, 1 apart, give Φ(0.5).
    table = pd.DataFrame({"x": np.random.default_rng(0).normal(y), "paid": 100 * y, "label": y})
    table.to_csv("t.csv", index=False)
    first = ["t.csv", *QUICK, "--methods", "plain", *keeping, "--save-spec", "spec.json"]
    for arguments in ([*first, "--report", "r.html"], ["--spec", "spec.json"]):
        assert main(["compare", *arguments, "--out", "s.csv"]) == 0
        found = pd.read_csv("s.csv").query("metric == 'accuracy'")["value"].mean()
        assert found == pytest.approx(accuracy, abs=0.06)
        assert "'paid'" in capsys.readouterr().err
    assert ("no model here uses it" in Path("r.html").read_text("utf-8")) == (not keeping)


@pytest.mark.parametrize(
    "arguments",
    [
        "compare t.csv --against-rest 1 --learners nb --methods plain --folds 3",
        "compare t.csv --positive 1 --methods sce-svm --folds 3",
        "tune t.csv --positive 1 --method sce-svm --C 1,2 --gamma 1 --workers 1",
        "predict t.csv t.csv --against-rest 1 --learner nb --out p.csv",
        "predict t.csv t.csv --positive 1 --learner nb --out p.csv",
    ],
)
@pytest.mark.parametrize("is_flag", [True, False], ids=["one class's flag", "the label's source"])
def test_a_give_away_among_three_classes_is_left_out_and_the_next_command_follows(
    capsys, arguments, is_flag
):
    y, random = np.arange(300) % 3, np.random.default_rng(0)
    paid = y == 1 if is_flag else y + random.random(300)
    table = pd.DataFrame({"x": random.normal(y), "paid": paid, "label": y})
    table.to_csv("t.csv", index=False)
    for keeping in ([], ["--keep-giveaways"]):
        assert main([*arguments.split(), *keeping]) == 0
        printed = "".join(capsys.readouterr())
        (command,) = re.findall("^ *overlapcore .*", printed, re.MULTILINE)
        assert re.findall("--ignore|--keep-giveaways", command) == keeping
        assert printed.count("no model here uses it") == (0 if keeping else 1)


def test_one_row_per_score_with_the_agreed_columns(capsys):
    arguments = "haberman --methods plain,sce-svm --learners svm,nb --ratios 2,10 --folds 3"
    assert main(["compare", *arguments.split(), "--seed", "0", "--out", "s.csv"]) == 0
    scores = pd.read_csv("s.csv")
    assert list(scores) == ["method", "learner", "ratio", "repeat", "fold", "metric", "value"]
    assert scores.query("metric == 'g_mean'").groupby(["method", "ratio"]).size().to_dict() == {
        ("plain", 2): 9,
        ("plain", 10): 9,  # With the RBF SVM, which is added as SCE-SVM's baseline.
        ("sce-svm", 2): 3,
        ("sce-svm", 10): 3,
    }
    assert scores.notna().all(axis=None)
    printed = capsys.readouterr()
    assert "At 10:1, " in printed.out
    assert "2:1 was reached by undersampling the majority" in printed.err
    assert "\r" not in printed.err


def test_a_saved_spec_gives_the_same_file_and_typed_options_replace_its_own(own_file, tmp_path):
    first = [*own_file, *QUICK, "--nu", "well=0.3", "--kept", "1", "--weighted", "--seed", "4"]
    assert main(["compare", *first, "--out", "a.csv", "--save-spec", "spec.json"]) == 0
    (tmp_path / "own.csv").rename("moved.csv")
    assert main(["compare", "moved.csv", "--spec", "spec.json", "--out", "b.csv"]) == 0
    assert (tmp_path / "a.csv").read_bytes() == (tmp_path / "b.csv").read_bytes()
    changed = ["--ratios", "6", "--C", "2", "--save-spec", "new.json"]
    assert main(["compare", "moved.csv", "--spec", "spec.json", *changed]) == 0
    new = json.loads((tmp_path / "new.json").read_text())
    assert (new["ratios"], new["C"], new["seed"], new["nu"]) == ([6], 2, 4, [["well", 0.3]])


def test_a_small_class_is_named_and_stays_text_in_the_predictions(own_file, capsys):
    assert main(["compare", *own_file, "--methods", "plain", "--predictions", "p.csv"]) == 0
    assert "“=ill” has only 4 rows, so 4 folds were used instead of 10" in capsys.readouterr().err
    rows = pd.read_csv("p.csv")
    assert sorted(rows.query('true == "\'=ill"')["row"]) == [1, 7, 13, 19]


def test_a_binary_method_asks_which_class_stands_against_the_rest(capsys, monkeypatch):
    glass = ["compare", "glass", "--methods", "plain,sce-svm", *QUICK, "--predictions", "p.csv"]
    assert main(glass) == 1
    assert "(--positive), to stand against the rest: 1, 2, 7" in capsys.readouterr().err
    assert main([*glass, "--positive", "2"]) == 0
    assert set(pd.read_csv("p.csv")["true"]) == {"2", "not 2"}
    monkeypatch.setattr("sys.stdin", Terminal("1\n"))
    assert main(glass) == 0
    assert set(pd.read_csv("p.csv")["true"]) == {"1", "not 1"}


def test_a_terminal_gets_a_progress_bar(monkeypatch):
    monkeypatch.setattr("sys.stderr", terminal := Terminal())
    assert main(["compare", "haberman", *QUICK]) == 0
    # In each of three folds, three methods and the SVDDs.
    assert "/12 [" in terminal.getvalue()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "Give DATA"),
        ("own.csv --out missing/s.csv", "missing/s.csv"),
        ("own.csv --out ./own.csv", "overwritten"),
        ("own.csv --methods best --out old.csv", "no method 'best'"),
        ("haberman --ratios 500 --out old.csv", "cannot reach 500:1"),
        ("haberman --ratios two", "ratios"),
        ("--spec old.csv", "spec cannot be used"),
    ],
)
def test_bad_input_ends_in_one_line_before_the_run_and_loses_nothing(
    arguments, message, own_file, tmp_path, capsys, monkeypatch
):
    monkeypatch.delattr("overlapcore.cli.compare.run_plan")
    (tmp_path / "old.csv").write_text("earlier results")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert main(["compare", *arguments.split()]) != 0
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_positive_replaces_the_class_that_a_saved_spec_sets_against_the_rest(tmp_path):
    main(["compare", "wine", *QUICK, "--against-rest", "class_0", "--save-spec", "s.json"])
    saved = tmp_path / "s.json"
    saved.write_text(saved.read_text(), encoding="utf-8-sig")  # as Notepad may
    main(["compare", "--spec", "s.json", "--positive", "CLASS_2", "--predictions", "p.csv"])
    assert set(pd.read_csv("p.csv")["true"]) == {"class_2", "not class_2"}


def test_a_workbook_is_not_overwritten_with_csv(tmp_path, capsys):
    (tmp_path / "book.xlsx").write_text("kept")
    assert main(["compare", "wine", "--out", "book.xlsx"]) == 1
    assert "written as CSV" in capsys.readouterr().err
    assert (tmp_path / "book.xlsx").read_text() == "kept"


@pytest.mark.parametrize("command", [["inspect"], ["predict", "own.csv", "--learner", "nb"]])
def test_columns_that_we_added_never_become_features_or_the_label(tmp_path, command):
    rows = [f"{i % 7},{'NS'[i % 5 == 0]},{'ill' if i % 3 else 'well'}" for i in range(24)]
    (tmp_path / "own.csv").write_text("\n".join(["a,region,state", *rows]))
    main([*command, "own.csv", "--out", "out.csv"])
    data = load_dataset("out.csv")
    assert (list(data.X), data.label) == (["a", "region"], "state")


@pytest.mark.parametrize(("width", "searches"), [("auto", 6), ("died=auto,survived=1", 3)])
def test_an_auto_width_is_chosen_in_each_training_fold(monkeypatch, width, searches):
    sizes, own_folds = [], svdd.own_folds
    monkeypatch.setattr(svdd, "own_folds", lambda X, *_: sizes.append(len(X)) or own_folds(X))
    assert main(["compare", "haberman", *QUICK, "--methods", "separating", "--width", width]) == 0
    assert sorted(sizes) == ([54] * 3 + [150] * 3)[:searches]


def test_a_bad_width_of_one_class_is_named(capsys):
    assert main(["compare", "haberman", "--width", "died=0,survived=auto"]) == 1
    assert "greater than 0, not '0'" in capsys.readouterr().err


def test_a_study_outlives_a_bad_file_and_reruns_from_its_spec(table, tmp_path, capsys):
    for seed, name in enumerate(["a/x.csv", "b/x.csv", "=50%_&.csv"]):
        data, path = table(seed=seed, well=20, ill=10), tmp_path / name
        path.parent.mkdir(exist_ok=True)
        data.X.join(data.y).assign(ward=["u", "v"] * 15).to_csv(path, index=False)
    sets = ["a/x.csv", "b/x.csv", "=50%_&.csv", "gone.csv", "--for", "b/x.csv", "label=ward"]
    files = ["--out", "s.csv", "--tables", "t", "--save-spec", "spec.json", "--report", "r.html"]
    options = [*QUICK, "--methods", "class-weights", "--label", "label"]
    assert main(["compare", *sets, *options, *files]) == 1
    printed = capsys.readouterr()
    assert printed.err.splitlines()[-1].startswith("overlapcore: These results leave out 'gone'")
    assert printed.out.count("The label is 'ward'") == 1
    assert pd.read_csv("t/means.csv")["Data set"].tolist() == ["a/x.csv", "b/x.csv", "'=50%_&"]
    assert r"=50\%\_\& &" in (tmp_path / "t/tables.tex").read_text()
    assert "too few sets for a verdict" in (tmp_path / "r.html").read_text()

    for folder in ("overlapcore-results/checkpoints", "empty"):
        main(["compare", "--spec", "spec.json", "--out", "again.csv", "--checkpoints", folder])
        assert ("Reused" in capsys.readouterr().err) == (folder != "empty")
        assert (tmp_path / "again.csv").read_bytes() == (tmp_path / "s.csv").read_bytes()
