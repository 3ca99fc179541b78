"""What a diagnosis ends in must reach, on new rows, the error that it measured."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score

from overlapcore import diagnose, fit_model
from overlapcore.cli import main


def rows(count, shares, bent, seed):
    rng = np.random.default_rng(seed)
    y = rng.choice(len(shares), count, p=shares)
    side = rng.choice([-1, 1], count) if bent else 1
    return pd.DataFrame({"x": rng.normal(2.0 * y * side), "z": rng.normal(size=count), "kind": y})


def promise_and_code(text):
    *_, sentence, code = text.strip().splitlines()
    return float(re.search(r"reached ([\d.]+)%", sentence)[1]) / 100, code.strip()


@pytest.mark.parametrize("bent", [False, True])
@pytest.mark.parametrize("shares", [(0.9, 0.1), (0.8, 0.12, 0.08)], ids=["two", "three"])
def test_the_command_and_the_code_deliver(capsys, tmp_path, monkeypatch, shares, bent):
    monkeypatch.chdir(tmp_path)
    known, new = rows(1000, shares, bent, seed=0), rows(3000, shares, bent, seed=1)
    known["paid out"] = 5 * known.kind
    known.assign(note=known.z**2).to_csv("my table.csv", index=False)
    new.drop(columns="kind").to_csv("NEW.csv", index=False)

    main(["inspect", "my table.csv", "--label", "kind", "--ignore", "note", "--width", "1"])
    promised, command = promise_and_code(capsys.readouterr().out)
    assert main(shlex.split(command)[1:]) == 0
    score = balanced_accuracy_score(new.kind, pd.read_csv("predictions.csv").prediction)
    assert 1 - score == pytest.approx(promised, abs=0.05)

    X, y = known.drop(columns="kind"), known.kind
    promised, code = promise_and_code(diagnose(X, y, width=1).report())
    model = eval(code, {"fit_model": fit_model, "X": X, "y": y})
    score = balanced_accuracy_score(new.kind, model.predict(new[["x", "z"]]))
    assert 1 - score == pytest.approx(promised, abs=0.05)
