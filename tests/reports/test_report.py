import contextlib
import json
import os
import random
import re
import shlex
import subprocess
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import FitFailedWarning

from overlapcore import InputError, compare, compare_many, diagnose, html_report, load_dataset
from overlapcore.cli import main
from overlapcore.data.source import ReadOptions, Source, without_folders
from overlapcore.reports.document import plotly_js
from overlapcore.reports.rerun import diagnosis_code

COLUMN, CLASS, FILE = "</script><img src=x>", "<b>%{x} $a$ <!--", "<i>a & 'b'.csv"
CELLS = ["SECRET line", "SECRET cell", "98765.4321"]
QUICK = ["--methods", "plain,class-weights", "--learners", "nb", "--folds", "3"]


class Page(HTMLParser):
    """A report without Plotly's own script: its tags, its text, and its blocks of code."""

    def __init__(self, html):
        super().__init__()
        self.html, self.tags, self.parts = html.replace(plotly_js(), ""), [], []
        self.feed(self.html)
        self.text = " ".join(text for tag, text in self.parts if tag not in ("script", "style"))
        self.code = [text for tag, text in self.parts if tag == "pre" and text.strip()]

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, text):
        self.parts.append((self.lasttag, text))


def test_a_report_says_what_a_miss_costs(table):
    results = compare(["nb"], table(a=40, b=20), cv=2, cost=4)
    assert "A miss costs 4 times as much as a false alarm." in Page(html_report(results)).text


class Talkative(DummyClassifier):
    def fit(self, X, y):
        raise LookupError(f"No use for {CELLS[2]}")


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    """Every identifier, odd cell and folder has SECRET in it. Row 4 has the wrong label."""
    rng, rare = np.random.default_rng(0), np.arange(90) % 3 == 0
    table = pd.DataFrame(
        {
            "id": [f"SECRET-{row}" for row in range(90)],
            "patient": [f"SECRET-p{row // 2}" for row in range(90)],
            COLUMN: rng.normal(7 * rare).round(5),
            "dose": [CELLS[1], CELLS[2], *rng.normal(size=88).round(5)],
            "label": np.where(rare & (np.arange(90) != 3), CLASS, "well"),
        }
    )
    path = tmp_path_factory.mktemp("SECRET") / FILE
    path.write_text(f"{CELLS[0]}\n{table.to_csv(index=False)}")
    return path


@pytest.fixture(scope="module")
def results(path):
    data = load_dataset(path, group="patient")
    methods = {"<u>mine": "nb", "plain": "logistic", "no": Talkative()}
    with pytest.warns((FitFailedWarning, UserWarning)):
        return {
            "diagnosis": diagnose(data),
            "comparison": compare(methods, data, cv=3),
            "study": compare_many(methods, [data, "haberman", path.parent / "gone.csv"], cv=3),
        }


@pytest.mark.parametrize("kind", ["diagnosis", "comparison", "study"])
def test_cells_are_there_only_when_asked_and_names_stay_text(results, path, kind):
    result = results[kind]
    private, full = (Page(html_report(result, rows=rows)) for rows in (False, True))
    assert "SECRET" not in private.html and "98765" not in private.html
    assert "holds no rows" in private.text and "holds no rows" not in full.text
    assert all(cell in full.text for cell in CELLS)
    assert path.parent.name not in full.html
    assert "Column 'dose' has 1 cell with no number" in private.text

    verdict = result.verdict if kind == "diagnosis" else result.verdict()
    for page in (private, full):
        assert page.text.index(verdict) < page.text.index("each 'patient'")
        assert CLASS in page.text and FILE.removesuffix(".csv") in page.text
        assert not {"img", "i", "u"} & set(page.tags) and page.tags.count("script") == 3
        [figures] = (json.loads(text) for _, text in page.parts if text.startswith('[{"data"'))
        assert len(figures) == page.tags.count("figure")
        assert not re.search(r"<img|<u>|%\{x\} \$", json.dumps(figures))


def test_the_folder_of_a_damaged_set_stays_out_with_rows_too(monkeypatch, tmp_path):
    monkeypatch.setenv("OVERLAPCORE_DATA", str(tmp_path / "SECRET"))
    (tmp_path / "SECRET").mkdir()
    (tmp_path / "SECRET" / "fourclass.csv").write_text("x,label\n1,a\n2,b\n")
    with pytest.warns(FitFailedWarning):
        study = compare_many(["nb"], ["haberman", "fourclass"], cv=2)
    assert "SECRET" in study.problems[0]
    page = Page(html_report(study, rows=True))
    assert "fourclass.csv" in page.text and "SECRET" not in page.html


class Choosy(DummyClassifier):
    def fit(self, X, y):
        if len(y) < 153:  # Any part of a training fold.
            raise ValueError(f"No use for {CELLS[2]}")
        return super().fit(X, y)


def test_why_a_sub_model_fell_back_may_quote_a_cell_too():
    results = compare([("separating", Choosy())], load_dataset("haberman"), cv=2)
    private, full = (Page(html_report(results, rows=rows)) for rows in (False, True))
    assert "Fallbacks" in private.text
    assert CELLS[2] in full.text and CELLS[2] not in private.html


def test_a_suspect_row_and_a_feature_s_extremes_are_rows_too(results):
    found = results["diagnosis"]
    private, full = (Page(html_report(found, rows=rows)).html for rows in (False, True))
    for telling in ("at row 4", "SECRET-3", str(found.dataset.X[COLUMN].max())):
        assert telling in full and telling not in private


def test_no_rule_names_a_category_that_few_rows_have():
    # Only four rows are of this family, and they are a third of the rare class.
    X = pd.DataFrame({"family": ["SECRET"] * 4 + ["a", "b"] * 58, "x": np.arange(120.0)})
    X.loc[:3, "x"] = [30.5, 50.5, 70.5, 90.5]
    found = diagnose(X, np.arange(120) < 12, random_state=1)
    assert any("SECRET" in rule.text and rule.rows > 5 for rule in found.rules)
    assert "SECRET" not in Page(html_report(found)).html


def test_the_command_in_a_diagnosis_prints_it_again(path, capsys):
    options = ["--nu", "0.3", "--merge", "well", "-it's fine", "--ignore", "dose", "--exact"]
    with contextlib.chdir(path.parent):
        assert main(["inspect", str(path), *options, "--json", "--report", "a.html"]) == 0
        first = capsys.readouterr().out
        *_, command = Page((path.parent / "a.html").read_text("utf-8")).code
        assert main([*shlex.split(command)[1:], "--json"]) == 0
    assert capsys.readouterr().out == first and "SECRET" not in command


def words_in_cmd(command):
    """As cmd.exe, and then a program's start-up, split a line that has no backslash."""
    assert not re.search(r"[%!\\]", command), "cmd.exe may expand these even inside quotes"
    assert not re.search(r"[&|<>^()]", re.sub(r'"[^"]*"', "", command))
    return [word.replace('"', "") for word in re.findall(r'(?:"[^"]*"|[^\s"])+', command)]


@pytest.mark.skipif(os.name != "posix", reason="It runs sh.")
def test_a_rerun_command_means_the_same_in_cmd_and_in_sh(table):
    found, rng = diagnose(table(a=8, b=8)), random.Random(0)
    plain = " '&|<>^();#=,é{}"
    names = [f"a{mark}b c.csv" for mark in plain + '"$`\\!%*?[~\t']
    names += [f"a{''.join(rng.choices(plain, k=6))}.csv" for _ in range(20)]
    for name in names:
        data = replace(found.dataset, source=Source("file", name, options=ReadOptions(label=name)))
        code = diagnosis_code(replace(found, dataset=data))
        if set(name) - set(plain + "abc.sv"):
            assert f"load_dataset({name!r}, label={name!r})" in code
            continue
        in_sh = subprocess.check_output(["sh", "-c", f"printf '%s\\n' {code}"], encoding="utf-8")
        expected = ["overlapcore", "inspect", name, "--label", name]
        assert in_sh.splitlines() == words_in_cmd(code) == expected


def test_a_script_stands_in_where_the_command_has_no_option(capsys):
    data = load_dataset("gaussians", rows=16, overlap=0.9, seed=2)
    found = diagnose(data, nu={"A": 0.2, "B": 0.4}, random_state=5)
    [script] = Page(html_report(found)).code
    exec(script, {})
    assert capsys.readouterr().out == found.report() + "\n"


@pytest.mark.parametrize("others", [[], ["haberman"]])
def test_the_spec_in_a_comparison_gives_its_finding_again(path, capsys, monkeypatch, others):
    # Starting a worker would take longer than all the rest.
    monkeypatch.setattr(
        "overlapcore.cli.compare.open_executor", lambda *_: contextlib.nullcontext()
    )
    with contextlib.chdir(path.parent):
        options = [*QUICK, "--metric", "recall", "--report", "b.html"]
        assert main(["compare", str(path), *others, *options]) == 0
        capsys.readouterr()
        page = Page((path.parent / "b.html").read_text("utf-8"))
        command, spec = page.code
        (path.parent / "spec.json").write_text(spec, "utf-8")
        assert main(shlex.split(command)[1:]) == 0
    finding = [text for tag, text in page.parts if tag == "p" and text.strip()][1]
    assert "Recall" in finding and finding in " ".join(capsys.readouterr().out.split())
    assert "SECRET" not in page.html


def test_files_of_one_name_keep_the_folders_that_tell_them_apart():
    names = ["/home/ann/a/x.csv", "/home/ann/b/x.csv", "/home/ann/b/y.csv"]
    short = without_folders(*(Source("file", name) for name in names))
    assert [each.name for each in short] == ["a/x.csv", "b/x.csv", "y.csv"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--report", "nowhere/a.html"], "No such file"),
        (["--report", "a.pdf"], "End it in .html"),
        (["--report-rows"], "needs --report"),
    ],
)
def test_a_bad_path_fails_before_the_work(options, cause, capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("overlapcore.cli.inspect.diagnose", pytest.fail)
    assert main(["inspect", "haberman", *options]) == 1
    assert cause in capsys.readouterr().err


def test_a_wrong_argument_is_named(results):
    with pytest.raises(InputError, match="no level '9:1'"):
        html_report(results["comparison"], level="9:1")
    with pytest.raises(InputError, match="not a DataFrame"):
        html_report(results["comparison"].scores)
