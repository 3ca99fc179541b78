import json
import os

import pandas as pd
import pytest

from overlapcore import diagnose, load_dataset
from overlapcore.cli import main


@pytest.fixture
def table(tmp_path):
    """Thirty customers stay and ten leave; `refund` is paid to just those who leave."""
    lines = ["customer_id,age,refund,churn"]
    for row in range(40):
        left = row % 4 == 0
        age = "" if row == 5 else 20 + row * 7 % 13
        lines.append(f"C{row:03},{age},{50 * left},{'=left' if left else 'stayed'}")
    path = tmp_path / "customers.csv"
    path.write_text("\n".join(lines))
    return path


def inspect(capsys, *arguments):
    status = main(["inspect", *map(str, arguments)])
    return status, *capsys.readouterr()


def test_json_is_strict_and_holds_the_contract(capsys, table):
    status, out, _ = inspect(capsys, table, "--label", "churn", "--json")
    summary = json.loads(out, parse_constant=pytest.fail)
    expected = {
        "rows": 40,
        "features": 2,
        "label": "churn",
        "classes": {"=left": 10, "stayed": 30},
        "missing_cells": 1,
        "ignored_columns": ["customer_id"],
        "overlap_share": 0,
        "giveaway_features": ["refund"],
    }
    assert status == 0
    assert {key: summary[key] for key in expected} == expected
    assert summary["by_class"]["stayed"]["fisher_ratio"] is None  # infinite
    low, high = summary["best_balanced_error_interval"]
    assert low == summary["best_balanced_error"] == 0 < high < 0.25
    assert {rule["rule"] for rule in summary["rules"]} == {"refund is 0", "refund is 50"}
    assert summary["separating_columns"] == ["refund"] and "leak" in summary["next_step"]


def test_the_report_gives_the_verdict_the_coverage_and_the_leak(capsys, table):
    _, out, _ = inspect(capsys, table, "--details")
    for phrase in ("No signal found", "Held-out coverage", "'refund' alone gives the label"):
        assert phrase in " ".join(out.split())


def test_nu_reaches_the_boundaries(capsys):
    _, out, _ = inspect(capsys, "haberman", "--json", "--nu", 0.5, "--width", 2, "--exact")
    _, default, _ = inspect(capsys, "haberman", "--json")
    assert json.loads(out)["overlap_share"] < 0.5 < json.loads(default)["overlap_share"]


def test_out_writes_every_row_with_its_id_and_no_formula(capsys, table, tmp_path):
    inspect(capsys, table, "--out", tmp_path / "rows.csv")
    rows = pd.read_csv(tmp_path / "rows.csv")
    assert rows.customer_id.tolist() == [f"C{row:03}" for row in range(40)]
    assert list(rows)[4:] == ["region", "score =left", "score stayed", "row type"]
    assert rows.churn[0] == "'=left"


def test_suspects_are_written_with_their_row_numbers(capsys, tmp_path):
    lines = [f"C{n:03},{n % 2 * 9 + n / 50},{'ab'[(n + (n == 30)) % 2]}" for n in range(60)]
    (data := tmp_path / "data.csv").write_text("\n".join(["id,x,label", *lines]))
    _, out, _ = inspect(capsys, data, "--suspects", path := tmp_path / "suspects.csv")
    assert "look mislabelled: 1 (at row 31)" in out
    rows = pd.read_csv(path)
    assert list(rows)[:4] == ["row", "label", "probability of label", "likelier label"]
    rows = rows[["row", "id", "label", "likelier label"]]
    assert rows.to_numpy().tolist() == [[31, "C030", "b", "a"]]


def test_out_never_overwrites_the_data(capsys, table):
    before = table.read_bytes()
    status, _, err = inspect(capsys, table, "--out", table)
    assert status == 1 and "overwritten" in err
    assert table.read_bytes() == before


@pytest.mark.parametrize(
    ("option", "value", "cause"),
    [
        ("--nu", 0, "--nu"),
        ("--width", "nan", "width"),
        ("--width", 1e9, "too wide"),
        ("--width", 0, "positive"),
        ("--width", "wide", "auto"),
    ],
)
def test_bad_settings_end_in_one_line(capsys, option, value, cause):
    status, out, err = inspect(capsys, "haberman", option, value)
    assert status != 0 and out == ""
    assert err.count("\n") == 1 and cause in err


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda out, table: out.hardlink_to(table), "overwritten"),
        (lambda out, table: out.symlink_to(table), "overwritten"),
        (lambda out, table: os.mkfifo(out), "named pipe"),
        (lambda out, table: out.symlink_to(out), "symbolic links"),
        (lambda out, table: out.symlink_to("absent/file"), "No such file"),
    ],
)
def test_an_out_that_cannot_be_used_is_refused(capsys, table, tmp_path, make, cause):
    before = table.read_bytes()
    make(out := tmp_path / "out.csv", table)
    status, _, err = inspect(capsys, table, "--out", out)
    assert status == 1 and cause in err.splitlines()[-1]
    assert table.read_bytes() == before


def test_decimal_commas_come_back_throughout_and_read_the_same(capsys, tmp_path):
    lines = ["weight;price;kind", *(f"{n % 7},{n};1.{n:03},5;{'ab'[n % 2]}" for n in range(30))]
    (data := tmp_path / "data.csv").write_text("\n".join(lines))
    _, first, _ = inspect(capsys, data, "--json", "--out", out := tmp_path / "out.csv")
    assert [line.rsplit(";", 4)[0] for line in out.read_text().splitlines()] == lines
    assert pd.read_csv(out, sep=";", decimal=",")["score a"].dtype == float
    _, second, _ = inspect(capsys, out, "--json")
    assert json.loads(second)["by_class"] == json.loads(first)["by_class"]


def test_the_command_names_flags_where_python_names_keywords(capsys, table):
    table.write_text(table.read_text().replace("stayed", "restée"), "cp1252")
    found = diagnose(load_dataset(table))
    _, text, _ = inspect(capsys, table, "--details")
    assert "(--ignore)" in text and "(ignore=…)" in found.report()
    assert text.split() == found.report().replace("ignore=…", "--ignore").split()
    notes = json.loads(inspect(capsys, table, "--json")[1])["notes"]
    assert "(--encoding)" in " ".join(notes) and "=…" not in " ".join(notes)
    assert "(encoding=…)" in " ".join(found.to_dict()["notes"])
