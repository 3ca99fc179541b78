import io
from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest

from overlapcore import load_dataset
from overlapcore.cli import main

QUICK = ["--learner", "nb"]


@pytest.fixture
def files(tmp_path):
    rows = [
        f"c{n},{n % 5 + 20 * (n % 2)},{'NS'[n % 3 == 0]},{['no', '=yes'][n % 2]}" for n in range(30)
    ]
    (training := tmp_path / "train.csv").write_text("\n".join(["id,calls,region,churn", *rows]))
    (new := tmp_path / "new.csv").write_text("region;id;calls\nN;007;22\nWest;008;1\n;;\n")
    return str(training), str(new)


def test_one_row_out_for_each_row_in(files, tmp_path, capsys):
    assert main(["predict", *files, "--method", "separating", "--out", str(tmp_path / "out")]) == 0
    rows = [line.split(",") for line in (tmp_path / "out").read_text().splitlines()]
    assert rows[0] == [
        "region",
        "id",
        "calls",
        "prediction",
        "score",
        "region (added)",
        "probability",
    ]
    assert [row[:4] for row in rows[1:3]] == [
        ["N", "007", "22", "'=yes"],
        ["West", "008", "1", "no"],
    ]
    assert len(rows) == 4
    assert "'West' never occurred" in capsys.readouterr().err


def test_the_reading_options_reach_the_training_file(files, capsys):
    options = ["--merge", "=yes", "left", "--ignore", "region", "--new-delimiter", ";"]
    assert main(["predict", *files, *QUICK, *options]) == 0
    printed = capsys.readouterr()
    assert printed.out.splitlines()[1].startswith("N,007,22,left,")
    assert "West" not in printed.err


def test_a_guessed_encoding_is_named_on_standard_error(files, tmp_path, capsys):
    (tmp_path / "new.csv").write_bytes("calls,region\n1,Genève côté été\n".encode("cp1252"))
    assert main(["predict", *files, *QUICK]) == 0
    assert "new.csv: The text was read as Windows-1252" in (notes := capsys.readouterr().err)
    assert "(--new-encoding)" in notes


@pytest.mark.parametrize("which", [0, 1])
def test_an_input_is_never_overwritten(files, capsys, which):
    assert main(["predict", *files, "--out", files[which]]) == 1
    assert "overwritten" in capsys.readouterr().err


def test_a_missing_column_ends_in_one_line(files, tmp_path, capsys):
    (tmp_path / "new.csv").write_text("id,region\n1,N\n")
    assert main(["predict", *files]) == 1
    assert (
        capsys.readouterr()
        .err.splitlines()[-1]
        .startswith("overlapcore: new.csv: The file to predict lacks 1 column")
    )


def test_the_score_takes_the_new_files_decimal_mark(files, tmp_path, capsys):
    (tmp_path / "new.csv").write_text("calls;region\n21,5;N\n")
    assert main(["predict", *files, *QUICK]) == 0
    calls, _, prediction, score, *_ = capsys.readouterr().out.splitlines()[1].split(";")
    assert (calls, prediction) == ("21,5", "'=yes")
    assert "," in score and "." not in score


def test_the_width_can_be_auto(files, capsys):
    assert main(["predict", *files, "--method", "separating", "--width", "auto"]) == 0
    assert capsys.readouterr().out.splitlines()[1].startswith("N,007,22,'=yes,")


def predicted(capsys, *arguments):
    assert main(["predict", *map(str, arguments)]) == 0
    printed = capsys.readouterr()
    return pd.read_csv(io.StringIO(printed.out)), printed.err


def test_the_default_is_the_reference_model_unless_a_learner_is_named(files, capsys):
    rows, notes = predicted(capsys, *files, "--details")
    assert "Reference model (" in notes
    assert "The probability is that of 'no'" in notes
    assert rows["probability"][0] < 0.2 < 0.8 < rows["probability"][1]
    assert "Plain · Naive Bayes (" in predicted(capsys, *files, *QUICK)[1]


def test_a_column_in_cents_ends_in_a_warning(files, tmp_path, capsys):
    (tmp_path / "new.csv").write_text("calls,region\n2200,N\n")
    last = predicted(capsys, *files, *QUICK)[1].splitlines()[-1]
    assert last.startswith("warning: new.csv: These rows are unlike")
    assert "'calls'" in last and "'region'" not in last


@pytest.fixture
def compared(tmp_path, capsys, monkeypatch):
    """Compares on a file that needs reading options. Gives the spec, that file and the output."""
    monkeypatch.setattr("overlapcore.cli.compare.open_executor", lambda *_: nullcontext())
    data = load_dataset("haberman")
    data.y.to_frame("fate").join(data.X).to_csv(table := tmp_path / "own.csv", index=False)

    def compare(*options):
        fixed = ["--label", "fate", "--folds", "3"]
        spec = tmp_path / "spec.json"
        assert main(["compare", str(table), *fixed, *options, "--save-spec", str(spec)]) == 0
        return spec, table, capsys.readouterr().out

    return compare


def test_a_spec_predicts_as_its_options_do(compared, capsys):
    options = ["--weighted", "--nu", "0.3", "--C", "0.1", "--cost", "4", "--sample", "200"]
    spec, table, printed = compared("--methods", "separating", *options)
    assert "lowest Cost per row" in printed
    rows, notes = predicted(capsys, "--spec", spec, table)
    typed = table, table, "--label", "fate", "--method", "separating"
    pd.testing.assert_frame_equal(rows, predicted(capsys, *typed, *options)[0])
    assert not rows["score"].equals(predicted(capsys, *typed)[0]["score"])
    assert ((rows["prediction"] == "died") == (rows["probability"] > 0.2)).all()
    assert "compared again" not in notes


def test_a_spec_of_several_methods_gives_the_winner_or_the_one_named(compared, capsys):
    spec, table, _ = compared("--methods", "plain,class-weights", "--ratios", "3,20")
    given = "--spec", spec, table
    notes = predicted(capsys, *given, "--metric", "recall")[1]
    assert "At 3:1, Class weights · Linear SVM has the highest Recall" in notes
    assert "note: Class weights · Linear SVM (C 1, seed 0), given all 306 rows" in notes
    assert "not undersampled" in notes
    assert "compared again" not in predicted(capsys, *given, "--method", "plain")[1]
    assert main(["predict", "--spec", str(spec), str(table), "--method", "smote"]) == 1
    assert "It has --method plain --learner svm; --method class-w" in capsys.readouterr().err


def test_the_winner_is_found_by_the_metric_that_was_compared(compared, capsys):
    spec, table, printed = compared("--methods", "plain,class-weights", "--metric", "recall")
    won = "Class weights · Linear SVM has the highest Recall"
    assert won in printed and won in predicted(capsys, "--spec", spec, table)[1]
    assert "Recall" not in predicted(capsys, "--spec", spec, table, "--metric", "f1")[1]


def test_a_saved_budget_carries_its_share_and_a_typed_one_counts_new_rows(compared, capsys):
    spec, table, _ = compared("--methods", "plain", "--learners", "logistic", "--budget", "51")
    pd.read_csv(table).drop_duplicates()[:60].to_csv(new := table.with_name("new.csv"), index=False)
    rows, notes = predicted(capsys, "--spec", spec, new)
    assert (rows["prediction"] == "died").sum() == 60 * 51 / 306
    assert "same share as 51 rows of the training table's 306" in notes
    rows, _ = predicted(capsys, "--spec", spec, new, "--budget", "51")
    assert (rows["prediction"] == "died").sum() == 51


def test_an_ablation_is_not_offered(compared, capsys):
    spec, table, _ = compared("--methods", "separating-random", "--learners", "nb")
    assert main(["predict", "--spec", str(spec), str(table)]) == 1
    assert "only ablations" in capsys.readouterr().err
    assert main(["predict", str(table), str(table), "--method", "separating-random"]) != 0
    assert "'separating-random' is not one of" in capsys.readouterr().err


def test_a_metric_brings_its_calibration_into_the_spec_but_cost_needs_a_cost(compared, capsys):
    spec, _, printed = compared("--methods", "plain", "--metric", "brier")
    assert "lowest Brier score" in printed
    assert '"calibrate": true' in spec.read_text()
    assert main(["compare", "--spec", str(spec), "--metric", "cost"]) == 1
    assert "(--cost)" in capsys.readouterr().err


@pytest.mark.parametrize(("budget", "flagged"), [("1", 1), ("70%", 2), ("0.4", 1)])
def test_a_budget_is_a_count_or_a_share(files, capsys, budget, flagged):
    rows, _ = predicted(
        capsys, *files, "--learner", "svm", "--positive", "=yes", "--budget", budget
    )
    assert (rows["prediction"] == "'=yes").sum() == flagged


@pytest.mark.parametrize("arguments", [["only.csv"], ["wine", "absent.csv"], ["a", "b", "c"]])
def test_wrong_files_end_in_one_line(capsys, arguments):
    assert main(["predict", *arguments]) != 0
    message = capsys.readouterr().err
    assert "Give DATA and NEW" in message or "'absent.csv' does not exist" in message


@pytest.mark.parametrize("method", [[], QUICK])
def test_a_give_away_is_left_out_unless_it_is_kept(tmp_path, capsys, method):
    y = np.arange(300) % 2
    table = pd.DataFrame({"x": np.random.default_rng(0).normal(y), "paid": 100 * y, "label": y})
    table.to_csv(training := tmp_path / "train.csv", index=False)
    (new := tmp_path / "new.csv").write_text("x,paid\n-1,0\n2,0\n")  # Nothing is paid yet.

    def predicted(*options):
        assert main(["predict", str(training), str(new), *method, *options]) == 0
        out, err = capsys.readouterr()
        return list(pd.read_csv(io.StringIO(out))["prediction"]), "no model here uses it" in err

    assert predicted() == ([0, 1], True)
    assert predicted("--keep-giveaways") == ([0, 0], False)
