"""A comparison or a study as one value to save and rerun. It never names code to import."""

import codecs
import json
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    model_serializer,
    model_validator,
)

from overlapcore import defaults
from overlapcore.data.source import Source
from overlapcore.errors import InputError
from overlapcore.experiments.contenders import OWN_LEARNER, Contender, Portable, with_baselines
from overlapcore.experiments.learners import LEARNERS
from overlapcore.experiments.methods import METHODS, SCHEMES
from overlapcore.experiments.settings import DISTINCT, Settings, first_fault, key_of
from overlapcore.experiments.sklearn_metrics import ScorerKey
from overlapcore.models.schemes.search import Params

MethodKey = Annotated[str, key_of(METHODS, "method")]
LearnerKey = Annotated[str, key_of(LEARNERS, "learner")]


class Tuned(BaseModel):
    """A record that settings were chosen on some data, which then cannot test what takes them.

    `params` holds the values of any parameters of `method` that are not settings of the spec.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    method: MethodKey | None = None
    learner: str | None = None
    settings: tuple[Literal["nu", "width", "C", "gamma"], ...] = ()
    params: tuple[tuple[str, bool | int | float | str | None], ...] = ()
    data: str
    fingerprint: str

    def applied(self, contender: Contender) -> Contender:
        is_own = (contender.method, contender.learner) == (self.method, self.learner)
        taken = {"nu", "width"} if contender.key in SCHEMES else set()
        # A C that was chosen together with γ was chosen for another model than a linear SVM.
        if contender.has_rbf_svm or "gamma" not in self.settings:
            taken |= set(contender.svm_settings)
        if not is_own and taken.isdisjoint(self.settings):
            return contender
        params = Portable[Params](dict(self.params)) if is_own and self.params else None
        return replace(contender, params=params, tuned_on=(self.data, self.fingerprint))


class Spec(Settings):
    """The methods and settings, which a comparison and a study share. Each adds its data."""

    version: Literal[1] = 1
    methods: Annotated[tuple[MethodKey, ...], DISTINCT] = defaults.METHODS
    learners: Annotated[tuple[LearnerKey, ...], DISTINCT] = (defaults.LEARNER,)
    tuned: Tuned | None = None

    if TYPE_CHECKING:  # Values are converted as they are checked: a list will do for a tuple.

        def __init__(self, /, **settings: Any) -> None: ...

    @model_validator(mode="after")
    def _check_methods(self) -> Self:
        if isinstance(self.metric, ScorerKey):
            raise InputError("A spec holds no code, so its metric must be a name, not a scorer.")
        if not self.methods:
            raise InputError("Choose at least one method.")
        if not self.learners and any(METHODS[key].takes_learner for key in self.methods):
            raise InputError("Choose at least one learner.")
        return self

    @model_serializer(mode="wrap")
    def _own_fields_first(self, serialise: Any) -> dict[str, Any]:
        """The version, the data, the methods, and then the settings."""
        order = dict.fromkeys(Spec.model_fields, 2) | dict.fromkeys(Settings.model_fields, 3)
        order["version"] = 0
        fields = [field for field in serialise(self).items() if field != ("tuned", None)]
        return dict(sorted(fields, key=lambda field: order.get(field[0], 1)))

    @property
    def contenders(self) -> tuple[Contender, ...]:
        """Every method with every learner. A method that has its own learner comes once."""
        asked = [
            Contender.of(method, learner)
            for method in self.methods
            for learner in (self.learners if METHODS[method].takes_learner else [OWN_LEARNER])
        ]
        # Against class weights on a linear learner, SCE-SVM would be credited with its kernel.
        weighted = Contender.of("class-weights", "rbf-svm")
        contrasted = {"class-weights", "sce-svm"} <= set(self.methods)
        if self.add_baselines and contrasted and weighted not in asked:
            asked.append(weighted)
        contenders = with_baselines(asked, add=self.add_baselines)
        return contenders if self.tuned is None else tuple(map(self.tuned.applied, contenders))

    def to_json(self) -> str:
        """Write the spec as JSON.

        Returns
        -------
        text : str
            Every setting, defaults included, so that the file keeps its meaning if defaults change.
        """
        return self.model_dump_json(indent=2)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """Read a spec that `to_json` wrote.

        Parameters
        ----------
        text : str or bytes

        Returns
        -------
        spec : an instance of this class
        """
        if isinstance(text, bytes):
            text = text.removeprefix(codecs.BOM_UTF8)
        try:
            return cls.model_validate_json(text)
        except ValidationError as error:
            raise InputError(f"The spec cannot be used. {first_fault(error)}") from None


class ExperimentSpec(Spec):
    """The data, methods and settings of a comparison, in a form that can be saved as JSON.

    It is frozen and hashable, and a bad value raises `InputError`.

    Parameters
    ----------
    source : Source
        The data: ``load_dataset(...).source``.
    methods, learners : tuple of str
        Keys of `METHODS` and `LEARNERS`.
    metric : str, optional
        A key of `METRICS`, or the name of a scikit-learn scorer. The methods are ranked by it, and
        so it decides which of them ``predict --spec`` fits. By default it is "cost" with a cost,
        "recall" with a budget, and otherwise "macro_f1".
    ratios, kept : tuple of float
        Levels of imbalance: rows of the largest other class per positive row, or shares of the
        positive class to keep. Give one or neither; with neither the data is used as it is.
    thin_training_only : bool
        Undersample only each training fold, and test on untouched rows.
    folds, repeats, seed : int
        Repeat r splits, undersamples and fits with the seed ``seed + r``.
    against_rest : str, optional
        This class is the positive one, and all the others become one class.
    sample : int, optional
        Use a stratified sample of about this many rows.
    one_against_all : bool
        Wrap each learner in ``OneVsRestClassifier``.
    weighted : bool
        The schemes wrap a class-weighted learner.
    tune_metric : str
        What every search on inner folds aims at.
    nu, width : float, or a mapping by class
        The SVDDs' settings, as for `OverlapDetector`. A width of "auto" is chosen anew from each
        fold's training rows.
    exact : bool
        Never approximate an SVDD, an RBF SVM or SCE-SVM.
    C, gamma
        For every SVM of the run: the linear and RBF learners, and SCE-SVM's members.
    voting : {"soft", "hard", "paper"}
        SCE-SVM's. "paper" takes classes from hard votes and scores from soft ones.
    tune_svm : bool
        Choose C and γ of SCE-SVM and of the RBF SVM learner on inner folds.
    regions : bool
        Record which test rows lie in the overlap region, even if no method needs the SVDDs.
    plain_folds : bool
        Use plain stratified folds, as the papers do, even where duplicates, groups or time call for
        others.
    keep_giveaways : bool
        Use the columns that give the label away. Set it only if new rows will have them.
    add_baselines : bool
        Also run each method's baseline, the plain form of its learner, if it is not in `methods`.
        With both SCE-SVM and class weights, also run class weights on the RBF SVM.
    cost : float, optional
        The cost of missing a positive row, in false alarms. Every method then flags the rows whose
        calibrated probability is above 1 / (1 + cost), and the metric "cost" is measured.
    budget : float, optional
        The rows that can be reviewed: a share below 1, or a count. Every method flags its likeliest
        rows. With a cost too, it flags only those that are worth it.
    calibrate : bool
        Calibrate every method on inner folds, and measure "brier". A cost or a budget does so too.
    tuned : Tuned, optional
        Which method's setting `tune` chose, and on what data. That data cannot test it.
    version : int
        The version of the saved format, which is 1.

    Attributes
    ----------
    contenders : tuple of Contender
        Every method with every learner. A method that takes no learner comes once. Added
        baselines come last.
    detector : DetectorSettings
        `nu`, `width` and `exact` together.

    See Also
    --------
    overlapcore.compare : The same comparison for arrays, and for your own estimators.
    overlapcore.experiments.runner.run_experiment : Runs a spec.

    Examples
    --------
    >>> from overlapcore.data import Source
    >>> from overlapcore.experiments import ExperimentSpec
    >>> spec = ExperimentSpec(source=Source("catalogue", "sonar"), ratios=[2, 5])
    >>> ExperimentSpec.from_json(spec.to_json()) == spec
    True
    """

    source: Source

    if TYPE_CHECKING:

        def __init__(self, /, **settings: Any) -> None: ...


class StudySpec(Spec):
    """An `ExperimentSpec` for several data sets: in place of ``source``, it has `sources`.

    Each source has its own reading options, such as its label column and positive class.
    """

    sources: Annotated[tuple[Source, ...], Field(min_length=1)]

    if TYPE_CHECKING:

        def __init__(self, /, **settings: Any) -> None: ...


def read_spec(text: bytes) -> ExperimentSpec | StudySpec:
    """Read a saved spec of either kind."""
    kind: type[ExperimentSpec | StudySpec] = ExperimentSpec
    with suppress(ValueError, TypeError, RecursionError):  # `from_json` names the fault.
        kind = StudySpec if "sources" in json.loads(text) else ExperimentSpec
    return kind.from_json(text)
