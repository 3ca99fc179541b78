import errno
import gzip
import os
import pickle
import re
import sys
from dataclasses import replace
from threading import Event, Lock
from types import ModuleType

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import FitFailedWarning
from sklearn.model_selection import KFold, cross_val_score
from sklearn.naive_bayes import GaussianNB

from overlapcore import compare, compare_many, html_report
from overlapcore.data.source import Source
from overlapcore.experiments import StudySpec, run_study
from overlapcore.notices import as_flag, worded
from overlapcore.reports.blocks import Form
from overlapcore.reports.render_text import as_text
from overlapcore.reports.study_layout import study_layout
from overlapcore.studies.sets import set_names

MINE = """
from sklearn.naive_bayes import GaussianNB

def scaled(X):
    return X * {factor}

class Mine(GaussianNB):
    def fit(self, X, y):
        return super().fit(scaled(X), y)
"""


class SmallOnly(GaussianNB):
    def fit(self, X, y):
        if len(y) == 41:
            raise ValueError("too large")
        return super().fit(X, y)


def mine(factor, **parameters):
    exec(MINE.format(factor=factor), cell := {"__name__": "__main__"})
    return cell["Mine"](**parameters)


def test_each_sets_scores_are_those_of_a_run_on_it_alone_and_levels_are_ranked_apart(table):
    sets = {"two": table(a=40, b=20), "three": table(a=30, b=30, c=20)}

    def options():
        splitter = KFold(2, shuffle=True, random_state=np.random.RandomState(0))
        return {"cv": splitter, "ratios": [2, 3], "random_state": 5}

    methods = {"mine": GaussianNB(), "smote": ("smote", "nb")}
    study = compare_many(methods, sets, **options())
    for name, data in sets.items():
        alone = compare(methods, data, **options())
        own = study.scores.query("dataset == @name").drop(columns="dataset")
        pd.testing.assert_frame_equal(own.reset_index(drop=True), alone.scores)
        expected = alone.summary().query("At == '3:1'").set_index("Method")["Score"].to_dict()
        assert study.rankings()[1].means.loc[name].to_dict() == pytest.approx(expected)
    assert [each.ranks.shape for each in study.rankings()] == [(2, 3), (2, 3)]


def test_a_bad_file_a_copy_and_a_failed_fold_lose_nothing_else(table, tmp_path):
    good, large = table(a=20, b=10), table(a=61, b=20)
    shuffled = good.X.to_numpy()[::-1], (good.y == "b").to_numpy()[::-1]
    sets = {"good": good, "gone": tmp_path / "gone.csv", "copy": shuffled, "large": large}
    with pytest.warns(FitFailedWarning) as warned:
        study = compare_many({"nb": "nb", "picky": SmallOnly()}, sets, cv=2)
    assert len(warned) == 3
    assert list(study.left_out) == ["gone", "copy"]
    assert study.fits["error"].notna().sum() == 1
    assert study.rankings()[0].ranks.to_dict("list") == {"nb": [1.5, 1], "picky": [1.5, 2]}


def test_checkpoints_are_reused_only_for_the_same_work(table, tmp_path):
    data = table(a=20, b=10)

    def reused(method, data=data, cv=2, **options):
        study = compare_many({"m": method}, [data], cv=cv, checkpoints=tmp_path, **options)
        return study.finished["table"].resumed

    assert not reused(mine(1))
    assert reused(mine(1))
    (file,) = tmp_path.iterdir()
    newer = gzip.decompress(file.read_bytes()).replace(b'"format": 2', b'"format": 3')
    file.write_bytes(gzip.compress(newer))
    assert not reused(mine(1))
    assert not reused(mine(2))
    assert not reused(mine(1, var_smoothing=0.1))
    assert not reused(mine(1), replace(data, X=data.X + 1))
    assert not reused(mine(1), positive="a")
    assert not reused(mine(1), cost=3)
    assert not reused(mine(1), preprocess=False)
    assert not reused(mine(1), cv=KFold(2, shuffle=True, random_state=1))
    locked = mine(1)
    type(locked).lock = Lock()
    assert not (reused(locked) or reused(locked))


@pytest.mark.parametrize(
    "use",
    [
        "def factor():\n    from my_helper import value\n    return value",
        "import functools, my_helper\nfactor = functools.cache(lambda: my_helper.value)",
        "import functools, my_helper\n"
        "factor = functools.update_wrapper(functools.partial(abs, my_helper.value), abs)",
    ],
    ids=["imported in a function", "cached", "wrapped with an argument"],
)
def test_an_edit_to_a_helper_is_seen(use, table, tmp_path, monkeypatch):
    def reuse(value):
        helper = ModuleType("my_helper")
        helper.value = value
        monkeypatch.setitem(sys.modules, "my_helper", helper)
        exec(f"{use}\n{MINE.format(factor='factor()')}", cell := {"__name__": "__main__"})
        monkeypatch.setattr("__main__.factor", cell["factor"], raising=False)
        cell["factor"].__qualname__ = "factor"
        return compare_many([cell["Mine"]()], [table(a=20, b=10)], cv=2, checkpoints=tmp_path).reuse

    reused = ("Reused the scores of 'table', from checkpoints.",)
    assert [reuse(1), reuse(1), reuse(2)] == [(), reused, ()]


def test_files_of_one_name_show_no_more_of_their_folders_than_needed():
    sources = [Source("file", f"/private/{name}.csv") for name in ("x/data", "y/data", "other")]
    assert set_names(sources) == ["x/data.csv", "y/data.csv", "other"]


def test_a_cancelled_study_has_no_verdict_and_carries_on(table, tmp_path):
    sets = [table(a=20, b=10), table(a=20, b=15, c=10)]
    settings = {"methods": ["sce-svm"], "folds": 2}
    spec, cancel = StudySpec(sources=[each.source for each in sets], **settings), Event()

    def stop(study):
        if study.progress > 0.5:
            cancel.set()

    part = run_study(spec, sets, checkpoints=tmp_path, on_progress=stop, cancel=cancel)
    assert part.verdict() == "Ranks after 1 data set. An unfinished study has no verdict."
    whole = run_study(spec, sets, checkpoints=tmp_path)
    assert [each.resumed for each in whole.finished.values()] == [True, False]
    pd.testing.assert_frame_equal(whole.scores, run_study(spec, sets).scores)
    assert "table (2): SCE-SVM takes two classes, so every method has “c”" in whole.notes[0]


def test_notes_stay_records_through_a_study_and_its_checkpoints(tmp_path):
    folder = tmp_path / "private"
    folder.mkdir()
    rows = [f"{n % 7}.5,{n % 5}.25,{'ab'[n % 2]}" for n in range(40)]
    (folder / "good.csv").write_text("\n".join(["x,z,kind", *rows, "secret,1,a"]))
    (folder / "bad.csv").write_text("\n".join(["x,z,kind", "1,secret", *rows[:30], "2,secret"]))
    for resumed in (False, True):
        with pytest.warns(FitFailedWarning):
            study = compare_many(["nb"], sorted(folder.iterdir()), cv=2, checkpoints=tmp_path)
        assert study.finished["good"].resumed == resumed
        notes = pickle.loads(pickle.dumps(study.notes))
        assert sum("secret" in note for note in notes) == 2
        public = " ".join(worded(note, as_flag, private=False) for note in notes)
        assert "secret" not in public
        assert "(--delimiter)" in public
        assert "(--label)" in public


def test_a_full_disk_loses_no_scores(table, tmp_path, monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    sets = {"one": table(a=30, b=20), "two": table(a=20, b=20)}
    expected = compare_many(["nb"], sets, cv=2)
    monkeypatch.setattr(os, "fsync", full)
    study = compare_many(["nb"], sets, cv=2, checkpoints=tmp_path)
    pd.testing.assert_frame_equal(study.scores, expected.scores)
    unsaved = [note for note in study.notes if "checkpoint was not saved" in note]
    assert [note[:3] for note in unsaved if "No space left" in note] == ["one", "two"]
    assert str(tmp_path) not in worded(unsaved[0], private=False)
    assert list(tmp_path.iterdir()) == []


def test_every_table_gives_the_folds_standard_deviation_and_one_methods_tests(table):
    sets = {f"set {seed}": table(seed=seed, well=30, ill=15) for seed in range(2)}
    methods = {"mine": GaussianNB(), "line": "logistic", "near": "knn"}
    study = compare_many(methods, sets, cv=KFold(3, shuffle=True, random_state=0), preprocess=False)
    data = sets["set 1"]
    scores = cross_val_score(
        GaussianNB(),
        data.X,
        data.y,
        cv=KFold(3, shuffle=True, random_state=0),
        scoring="balanced_accuracy",
    )
    metric, mean, sd = "balanced_accuracy", scores.mean(), scores.std(ddof=1)
    assert study.deviations(metric)["mine"][1] == pytest.approx(sd)
    assert re.search(rf"{mean:.3f}\S* {{\\scriptsize\$\\pm {sd:.3f}", study.to_latex(metric))
    text = as_text(study_layout(study, study.rankings(metric, "mine")), Form.BRIEF)
    for shown in (text, html_report(study, metric=metric, against="mine")):
        assert f"{mean:.3f} ± {sd:.3f}" in shown and "mine against each rival" in shown
    assert study.pairs(against="near")["Method"].tolist() == ["near", "near"]


def test_latex_carries_the_notes_as_comments(table):
    sets = {"small": table(a=20, b=3), "large": table(a=40, b=20)}
    study = compare_many(["nb", "logistic"], sets, cv=5)
    comments = study.to_latex().partition("\\begin{table}")[0].splitlines()
    assert any(line.startswith("% small: ") and "folds" in line for line in comments)
    assert all(line.startswith("% ") for line in comments)
