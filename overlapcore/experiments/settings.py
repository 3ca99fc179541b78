"""A comparison's settings, apart from its data and its methods."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from overlapcore import defaults
from overlapcore.errors import InputError, look_up
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.sklearn_metrics import metric_key
from overlapcore.models.detector import DetectorSettings, as_pairs
from overlapcore.notices import Notice, Option


def key_of(table: Mapping[str, object], kind: str) -> AfterValidator:
    """A validator that accepts only the table's keys."""

    def check(key: str) -> str:
        look_up(table, key, kind)
        return key

    return AfterValidator(check)


def _share_or_count(budget: float) -> float:
    if budget > 1 and budget % 1:
        raise InputError(f"budget must be a whole number of rows or a share below 1, not {budget}.")
    return budget


DISTINCT = AfterValidator(lambda values: tuple(dict.fromkeys(values)))
_PAIRS = BeforeValidator(as_pairs)

Share = Annotated[float, Field(gt=0, le=1)]
Positive = Annotated[float, Field(gt=0)]
Width = Positive | Literal["auto"]


class Settings(BaseModel):
    """The protocol, and the built-in methods' hyperparameters. `ExperimentSpec` describes each."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    ratios: Annotated[tuple[Annotated[float, Field(ge=1)], ...], DISTINCT] = ()
    kept: Annotated[tuple[Share, ...], DISTINCT] = ()
    thin_training_only: bool = False
    folds: int = Field(defaults.FOLDS, ge=2, le=1000)
    repeats: int = Field(defaults.REPEATS, ge=1, le=1000)
    seed: int = Field(defaults.SEED, ge=0, lt=2**31)
    against_rest: str | None = None
    sample: int | None = Field(None, ge=10)
    one_against_all: bool = False
    weighted: bool = False
    tune_metric: Annotated[str, key_of(METRICS, "metric")] = defaults.METRIC
    nu: Annotated[Share | tuple[tuple[str, Share], ...], _PAIRS] = defaults.NU
    width: Annotated[Width | tuple[tuple[str, Width], ...], _PAIRS] = defaults.WIDTH
    exact: bool = False
    C: Positive = defaults.C
    gamma: Positive | Literal["scale"] = defaults.GAMMA
    voting: Literal["soft", "hard", "paper"] = defaults.VOTING
    tune_svm: bool = False
    regions: bool = True
    plain_folds: bool = False
    keep_giveaways: bool = False
    add_baselines: bool = True
    cost: Positive | None = None
    budget: Annotated[Positive, AfterValidator(_share_or_count)] | None = None
    calibrate: bool = False
    metric: Annotated[Any, AfterValidator(lambda m: m if m is None else metric_key(m))] = None

    def __init__(self, /, **settings: Any) -> None:
        try:
            super().__init__(**settings)
        except ValidationError as error:
            raise first_fault(error) from None

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.ratios and self.kept:
            raise InputError("Give ratios or shares kept, not both.")
        if self.tune_metric == "cost" and self.cost is None:
            raise InputError("To tune for cost, give the cost of a miss", Option("cost"), ".")
        return self

    @property
    def sets_threshold(self) -> bool:
        """Whether a cost or a budget decides, in place of each method's own rule."""
        return self.cost is not None or self.budget is not None

    @property
    def calibrates(self) -> bool:
        return self.calibrate or self.sets_threshold or METRICS[self.tune_metric].calibrated

    @property
    def main_metric(self) -> str:
        """What to rank by: `metric`, or else its default."""
        if self.metric is not None:
            return self.metric
        if self.cost is not None:
            return "cost"
        return defaults.METRIC if self.budget is None else "recall"

    def metric_named(self, metric: Any = None) -> str:
        """Get the key of a metric that a result is asked for.

        Parameters
        ----------
        metric : str or scorer, optional
            By default, `main_metric`.

        Returns
        -------
        str
        """
        main = self.main_metric
        return main if not metric or metric in (main, METRICS[main].scorer) else metric_key(metric)

    def measuring(self, metric: Any = None) -> Self:
        """Make a copy that ranks by a metric, and calibrates if that needs it.

        Parameters
        ----------
        metric : str or scorer, optional
            By default, the metric stays as it is.

        Returns
        -------
        copy : the same type as self
        """
        copy = self.replace(metric=metric or self.metric)
        if METRICS[copy.main_metric].calibrated and not copy.calibrates:
            copy = copy.replace(calibrate=True)
        if remedy := copy.why_unmeasured(copy.main_metric):
            raise InputError(remedy)
        return copy

    def budget_share(self, rows: int) -> float | None:
        """Get the budget as a share of a table's rows.

        Parameters
        ----------
        rows : int

        Returns
        -------
        float or None
        """
        if self.budget is None or self.budget < 1:
            return self.budget
        return min(1.0, self.budget / rows)

    def why_unmeasured(self, metric: str) -> str:
        """Say how to get a metric that these settings leave out.

        Parameters
        ----------
        metric : str
            A key of `METRICS`.

        Returns
        -------
        str
            A sentence, or nothing if the metric is measured.
        """
        if metric == "cost" and self.cost is None:
            return Notice("Cost needs the cost of a miss, in false alarms", Option("cost"), ".")
        wanted = METRICS[metric]
        if wanted.scorer and metric != self.metric:
            problem = (
                f"A scorer is measured only if it is the run's metric. Run again with {metric}"
            )
            return Notice(problem, Option("metric"), ".")
        if wanted.calibrated and not self.calibrates:
            problem = f"{wanted.label} needs calibrated probabilities: turn calibration on"
            return Notice(problem, Option("calibrate"), ".")
        return ""

    @property
    def detector(self) -> DetectorSettings:
        return DetectorSettings(self.nu, self.width, self.exact)

    def replace(self, **changes: Any) -> Self:
        """Make a validated copy with some settings changed.

        Parameters
        ----------
        **changes
            New values, by the settings' names.

        Returns
        -------
        copy : the same type as self
        """
        return type(self)(**{**dict(self), **changes})


def first_fault(error: ValidationError) -> InputError:
    """A validation error as one line. For a union, it reports the member of the value's type."""
    fault = min(
        error.errors(),
        key=lambda each: (each["type"].endswith("_type"), each["type"] == "literal_error"),
    )
    if isinstance(cause := fault.get("ctx", {}).get("error"), InputError):
        return cause
    if not fault["loc"]:
        return InputError(f"{fault['msg']}.")
    if fault["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        return InputError(f"There is no setting {fault['loc'][-1]!r}.")
    given = "" if fault["type"] == "missing" else f", not {fault['input']!r}"
    return InputError(f"{fault['loc'][0]}: {fault['msg'].removeprefix('Input ')}{given}.")
