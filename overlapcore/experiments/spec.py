"""Everything that decides a comparison's numbers, as one value that can be saved and run again."""

import codecs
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

from overlapcore.data.source import Source
from overlapcore.errors import InputError
from overlapcore.experiments.learners import LEARNERS
from overlapcore.experiments.methods import METHODS, OWN_LEARNER, Contender
from overlapcore.experiments.metrics import METRICS
from overlapcore.models.svdd import DEFAULT_NU, DEFAULT_WIDTH


def _key_of(table: Mapping[str, object], kind: str) -> AfterValidator:
    def check(key: str) -> str:
        if key not in table:
            raise InputError(f"There is no {kind} {key!r}. Choose from {', '.join(table)}.")
        return key

    return AfterValidator(check)


def _as_pairs(value: Any) -> Any:
    return sorted((str(k), v) for k, v in value.items()) if isinstance(value, Mapping) else value


_DISTINCT = AfterValidator(lambda values: tuple(dict.fromkeys(values)))
_PAIRS = BeforeValidator(_as_pairs)

Share = Annotated[float, Field(gt=0, le=1)]
Positive = Annotated[float, Field(gt=0)]
MethodKey = Annotated[str, _key_of(METHODS, "method")]
LearnerKey = Annotated[str, _key_of(LEARNERS, "learner")]


class ExperimentSpec(BaseModel):
    """A comparison. It is frozen and hashable, and a bad value raises `InputError`.

    Parameters
    ----------
    source : Source
    methods, learners : tuple of str
        Keys of `METHODS` and `LEARNERS`.
    ratios, kept : tuple of float
        Levels of imbalance: rows of the largest other class per positive row, or shares of the
        positive class to keep. Give one or neither; with neither the data is used as it is.
    thin_training_only : bool
        Thin each training fold, and test on untouched rows.
    folds, repeats, seed : int
        Repeat r cuts its folds, thins and fits with the seed ``seed + r``.
    against_rest : str, optional
        This class is the positive one, and all the others become one class.
    sample : int, optional
        Use a stratified sample of about this many rows.
    one_against_all : bool
        Wrap each learner in ``OneVsRestClassifier``.
    weighted : bool
        The schemes wrap a class-weighted learner.
    tune_metric : str
        What every search on inner folds maximises.
    nu, width : float, or a mapping by class
    exact : bool
        Never approximate an SVDD.
    C, gamma, voting
        SCE-SVM's. ``voting="paper"`` takes classes from hard votes and scores from soft ones.
    tune_svm : bool
        Choose C and γ of SCE-SVM and of the RBF SVM learner on inner folds.
    regions : bool
        Record which test rows lie in the overlap, even if no method needs the SVDDs.

    Examples
    --------
    >>> spec = ExperimentSpec(source=Source("catalogue", "sonar"), ratios=[2, 5])
    >>> ExperimentSpec.from_json(spec.to_json()) == spec
    True
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    version: Literal[1] = 1
    source: Source
    methods: Annotated[tuple[MethodKey, ...], _DISTINCT] = ("plain", "class-weights", "separating")
    learners: Annotated[tuple[LearnerKey, ...], _DISTINCT] = ("svm",)
    ratios: Annotated[tuple[Annotated[float, Field(ge=1)], ...], _DISTINCT] = ()
    kept: Annotated[tuple[Share, ...], _DISTINCT] = ()
    thin_training_only: bool = False
    folds: int = Field(10, ge=2, le=1000)
    repeats: int = Field(1, ge=1, le=1000)
    seed: int = Field(0, ge=0, lt=2**31)
    against_rest: str | None = None
    sample: int | None = Field(None, ge=10)
    one_against_all: bool = False
    weighted: bool = False
    tune_metric: Annotated[str, _key_of(METRICS, "metric")] = "macro_f1"
    nu: Annotated[Share | tuple[tuple[str, Share], ...], _PAIRS] = DEFAULT_NU
    width: Annotated[Positive | tuple[tuple[str, Positive], ...], _PAIRS] = DEFAULT_WIDTH
    exact: bool = False
    C: Positive = 1.0
    gamma: Positive | Literal["scale"] = "scale"
    voting: Literal["soft", "hard", "paper"] = "soft"
    tune_svm: bool = False
    regions: bool = True

    def __init__(self, /, **settings: Any) -> None:
        try:
            super().__init__(**settings)
        except ValidationError as error:
            raise _one_line(error) from None

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if not self.methods:
            raise InputError("Choose at least one method.")
        if not self.learners and any(METHODS[key].takes_learner for key in self.methods):
            raise InputError("Choose at least one learner.")
        if self.ratios and self.kept:
            raise InputError("Give ratios or shares kept, not both.")
        return self

    @property
    def contenders(self) -> tuple[Contender, ...]:
        """Every method with every learner. One with a learner of its own comes once."""
        return tuple(
            Contender(method, learner)
            for method in self.methods
            for learner in (self.learners if METHODS[method].takes_learner else [OWN_LEARNER])
        )

    def replace(self, **changes: Any) -> Self:
        """A checked copy with these settings changed."""
        return type(self)(**{**dict(self), **changes})

    def to_json(self) -> str:
        """Every setting, defaults included, so that the file keeps its meaning."""
        return self.model_dump_json(indent=2)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        if isinstance(text, bytes):
            text = text.removeprefix(codecs.BOM_UTF8)
        try:
            return cls.model_validate_json(text)
        except ValidationError as error:
            raise InputError(f"The spec cannot be used. {_one_line(error)}") from None


def _one_line(error: ValidationError) -> InputError:
    """The first fault. Of a union's complaints, the one about the value's own type says most."""
    fault = min(error.errors(), key=lambda each: each["type"].endswith("_type"))
    if isinstance(cause := fault.get("ctx", {}).get("error"), InputError):
        return cause
    if not fault["loc"]:
        return InputError(f"{fault['msg']}.")
    if fault["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        return InputError(f"There is no setting {fault['loc'][-1]!r}.")
    given = "" if fault["type"] == "missing" else f", not {fault['input']!r}"
    return InputError(f"{fault['loc'][0]}: {fault['msg'].removeprefix('Input ')}{given}.")
