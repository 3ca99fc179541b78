"""The stored rerun's tables, and links that recompute their cells on the Compare page.

The tables are cached for all visitors, so callers must not change them.
"""

from collections.abc import Mapping, Sequence
from functools import cache

import pandas as pd

from overlapcore.dashboard.core.state import model_settings, selected_data
from overlapcore.dashboard.core.state.link import DATA_BOUND
from overlapcore.dashboard.core.state.settings import Setting
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.io.catalogue import CATALOGUE
from overlapcore.io.loading import load_dataset
from overlapcore.papers import claims, protocol, tables
from overlapcore.papers import published as paper
from overlapcore.papers.store import Run


@cache
def run() -> Run:
    return Run.load()


@cache
def cells() -> pd.DataFrame:
    return tables.cells(run().scores)


@cache
def gains(setting: str) -> pd.DataFrame:
    return tables.gains(run().scores, setting)


@cache
def overlaps(setting: str) -> pd.DataFrame:
    """Tuning chooses a setting in each fold, so it is given the defaults' shares."""
    return tables.overlaps(run().scores, "matched" if setting == "matched" else "defaults")


@cache
def thinning() -> pd.DataFrame:
    return tables.thinning(run().scores)


@cache
def evidence(number: int, setting: str) -> pd.DataFrame:
    return claims.CLAIMS[number].table(run().scores, setting)


@cache
def claim_verdict(number: int, setting: str) -> claims.Verdict:
    return claims.CLAIMS[number].grade(evidence(number, setting))


@cache
def scheme_query(setting: str, dataset: str, learner: str, metric: str) -> dict:
    """The query with which Compare recomputes one learner's cells of paper 1."""
    spec = _setting_spec(setting, dataset).replace(learners=(learner,))
    return query_for(spec) | {model_settings.METRIC.key: metric}


@cache
def gains_query(setting: str, dataset: str) -> dict:
    """The query for one set's gains. Their intervals allow for all its learners, so all are run."""
    separating = "separating-tuned" if setting == "tuned" else "separating"
    return query_for(_setting_spec(setting, dataset).replace(methods=("plain", separating)))


def thinning_query(dataset: str, learner: str) -> dict:
    return query_for(_scheme_spec("imbalance", dataset).replace(learners=(learner,)))


@cache
def committee_query(setting: str, dataset: str, metric: str) -> dict:
    """The query with which Compare recomputes one row of paper 2."""
    record = run().record
    mode = protocol.MODES[record.mode]
    spec = protocol.committee_spec(dataset, mode, record.seed, tuned=setting == "tuned")
    classes = _classes(dataset) if dataset in paper.AGAINST_REST else ()
    return query_for(spec, classes) | {model_settings.METRIC.key: metric}


def can_open(query: Mapping[str, str]) -> bool:
    """Whether its data is on this machine. Some sets may not be bundled."""
    return CATALOGUE[query[selected_data.DATA.key]].available


def query_for(spec: ExperimentSpec, classes: Sequence[str] = ()) -> dict[str, str]:
    """The query that opens Compare on a catalogue set with this spec's methods and protocol.

    ν and the width must be the same for all classes. `classes` are the data's, needed only if
    one stands against the rest.
    """
    settings: list[tuple[Setting, object]] = [
        (selected_data.DATA, spec.source.name),
        (selected_data.SEED, spec.seed),
        (model_settings.COMPARED_METHODS, spec.methods),
        (model_settings.COMPARED_LEARNERS, spec.learners),
        (model_settings.KEPT, spec.kept) if spec.kept else (model_settings.RATIOS, spec.ratios),
        (model_settings.FOLDS, spec.folds),
        (model_settings.REPEATS, spec.repeats),
        (model_settings.NU, spec.nu),
        (model_settings.WIDTH, spec.width),
        (model_settings.EXACT, spec.exact),
        (model_settings.TUNE_METRIC, spec.tune_metric),
        (model_settings.VOTING, spec.voting),
        (model_settings.C, spec.C),
        (model_settings.GAMMA, model_settings.GAMMA.parse(str(spec.gamma))),
        (model_settings.SAMPLE, spec.sample or 0),
        (model_settings.ADD_BASELINES, False),
        *((switch, getattr(spec, field)) for field, switch in model_settings.SWITCHES.items()),
    ]
    query = {setting.key: setting.format(value) for setting, value in settings}
    if spec.against_rest is not None:
        position = list(classes).index(spec.against_rest)
        query |= {model_settings.AGAINST_REST.key: "1", f"{DATA_BOUND}positive": str(position)}
    return query


def _scheme_spec(experiment: str, dataset: str) -> ExperimentSpec:
    record = run().record
    return protocol.scheme_spec(experiment, dataset, protocol.MODES[record.mode], record.seed)


def _setting_spec(setting: str, dataset: str) -> ExperimentSpec:
    spec = _scheme_spec(tables.SCHEME_EXPERIMENTS[setting], dataset)
    if setting != "matched":
        return spec
    matched = overlaps(setting).loc[dataset]
    return spec.replace(nu=matched["nu"], width=matched["width"])


@cache
def _classes(dataset: str) -> tuple[str, ...]:
    return load_dataset(dataset).classes
