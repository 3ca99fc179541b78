"""The public API has full numpydoc, which names what the code really takes and sets."""

import doctest
import inspect
import re

import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.datasets import make_moons

import overlapcore
from overlapcore import experiments, hyperplanes

PUBLIC = {
    name: getattr(module, name)
    for module, names in [
        (overlapcore, [name for name in overlapcore.__all__ if name != "__version__"]),
        (experiments, ["ExperimentSpec", "Learner", "run_experiment"]),
        (experiments, ["rank", "ranking_table", "verdict"]),
        (hyperplanes, ["Hyperplanes", "Plane"]),
    ]
    for name in names
}
CLASSES = {name: each for name, each in PUBLIC.items() if inspect.isclass(each)}
ESTIMATORS = {name: each for name, each in CLASSES.items() if issubclass(each, BaseEstimator)}
METHODS = {
    f"{name}.{attribute}": member
    for name, each in CLASSES.items()
    for attribute, member in inspect.getmembers(each, inspect.isroutine)
    if not attribute.startswith("_")
    and (getattr(member, "__module__", None) or "").startswith("overlapcore")
}
FUNCTIONS = {name: each for name, each in PUBLIC.items() if name not in CLASSES} | METHODS


def sections(documented):
    parts = re.split(r"^(\w[\w ]*)\n-{3,}\n", inspect.cleandoc(documented.__doc__), flags=re.M)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def entries(documented, section):
    lines = re.findall(r"^\S.*", sections(documented).get(section, ""), flags=re.M)
    return {name.strip(" *") for line in lines for name in line.split(" : ")[0].split(",")}


def parameters(function):
    return set(inspect.signature(function).parameters) - {"self"}


@pytest.mark.parametrize("name", PUBLIC)
def test_public_names_point_to_others_and_have_an_example_that_runs_alone(name):
    found = sections(PUBLIC[name])
    assert found["See Also"].strip()
    example = doctest.DocTestParser().get_doctest(found["Examples"], {}, name, None, 0)
    outcome = doctest.DocTestRunner().run(example)
    assert outcome.attempted and not outcome.failed


@pytest.mark.parametrize("name", FUNCTIONS)
def test_functions_and_methods_list_their_parameters_and_result(name):
    assert entries(FUNCTIONS[name], "Parameters") == parameters(FUNCTIONS[name])
    assert entries(FUNCTIONS[name], "Returns")


@pytest.mark.parametrize("name", sorted(set(CLASSES) - set(ESTIMATORS) - {"InputError"}))
def test_records_list_their_fields(name):
    record = CLASSES[name]
    fields = set(getattr(record, "model_fields", None) or parameters(record))
    assert fields <= entries(record, "Parameters") | entries(record, "Attributes")


@pytest.mark.parametrize("name", ESTIMATORS)
def test_estimators_list_their_parameters_fitted_attributes_and_source(name):
    estimator = ESTIMATORS[name]
    X, y = make_moons(40, noise=0.3, random_state=0)
    table = pd.DataFrame(X, columns=["a", "b"])
    if name == "Preprocessor":
        table["c"] = ["u", "v"] * 20
    else:
        assert sections(estimator)["References"].strip()
    fitted = {key for key in vars(estimator().fit(table, y)) if re.fullmatch(r"[a-z]\w*_", key)}
    assert entries(estimator, "Parameters") == set(estimator().get_params())
    assert entries(estimator, "Attributes") == fitted
