import json
from pathlib import Path

import pytest

from overlapcore.data.source import ReadOptions, Source
from overlapcore.errors import InputError
from overlapcore.experiments.contenders import Contender
from overlapcore.experiments.spec import ExperimentSpec


def test_a_spec_survives_json_and_hashes_by_value(spec):
    source = Source("file", "客户.csv", options=ReadOptions(label="y", merge={"a": "b"}))
    first = spec(nu={"b": 0.2, "a": 0.3}, kept=[0.2], gamma=0.5).replace(source=source)
    again = ExperimentSpec.from_json(first.to_json())
    assert {first, again, first.replace(nu={"a": 0.3, "b": 0.2})} == {first}
    assert first.replace(seed=1) != first


def test_a_method_with_its_own_learner_comes_once(spec):
    contenders = spec(
        methods=["plain", "sce-svm", "plain"], learners=["nb", "svm"], add_baselines=True
    ).contenders
    assert contenders == (
        Contender.of("plain", "nb"),
        Contender.of("plain", "svm"),
        Contender.of("sce-svm"),
        Contender.of("plain", "rbf-svm"),
    )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"methods": ["best"]}, "no method 'best'. Choose from plain"),
        ({"methods": []}, "at least one method"),
        ({"learners": []}, "at least one learner"),
        ({"ratios": [0.5]}, "ratios: .* equal to 1, not 0.5"),
        ({"ratios": ["inf"]}, "ratios: .*finite"),
        ({"ratios": [2], "kept": [0.5]}, "not both"),
        ({"nu": {"a": 2}}, "nu: .* equal to 1, not 2"),
        ({"folds": 1}, "folds"),
        ({"version": 2}, "version"),
        ({"fold": 3}, "fold"),
    ],
)
def test_bad_settings_are_named_in_one_line(spec, settings, message):
    with pytest.raises(InputError, match=message) as raised:
        spec(**settings)
    assert "\n" not in str(raised.value)


def test_a_file_that_is_no_spec_is_refused():
    with pytest.raises(InputError, match="spec cannot be used"):
        ExperimentSpec.from_json(b"\xffa,b")


def holds(whole, part):
    if not isinstance(part, dict):
        return whole == part
    return all(holds(whole[key], value) for key, value in part.items())


def test_a_saved_spec_of_version_1_opens_whole():
    saved = Path(__file__).with_name("spec-version-1.json").read_text()
    reopened = json.loads(ExperimentSpec.from_json(saved).to_json())
    assert holds(reopened, json.loads(saved))
