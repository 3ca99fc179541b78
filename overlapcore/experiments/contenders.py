"""What a comparison ranks: a built-in method with its learner, or a user's own estimator."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Generic, Self, TypeVar

import cloudpickle
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from overlapcore.errors import InputError, look_up
from overlapcore.experiments.estimator_factory import EstimatorFactory
from overlapcore.experiments.learners import LEARNERS, Learner
from overlapcore.experiments.methods import METHODS, Family, Method
from overlapcore.models.rows import settings_key
from overlapcore.models.schemes.search import Params, with_params
from overlapcore.notices import Private

T = TypeVar("T")

OWN_LEARNER = "built-in"
"""The value in the ``learner`` column for a method that does not take a learner."""


class Portable(Generic[T]):
    """A wrapper that sends an object to workers with its code, even if defined in a notebook.

    It is pickled with cloudpickle, and unpickled only when `value` is read. So an object that
    cannot be pickled fails only the method that reads it, and not the whole task.
    """

    def __init__(self, value: T) -> None:
        self.value = value

    @cached_property
    def value(self) -> T:
        if isinstance(self._pickled, str):
            raise InputError(
                "It cannot be sent to a worker (", Private(self._pickled), "). Use one process."
            )
        return cloudpickle.loads(self._pickled)

    @cached_property
    def _pickled(self) -> bytes | str:
        try:
            return cloudpickle.dumps(self.value)
        except Exception as error:  # An object's own __reduce__ may raise anything.
            return str(error)

    def __getstate__(self) -> dict[str, Any]:
        return {"_pickled": self._pickled}


@dataclass(frozen=True)
class Contender:
    """One entry of a comparison: a method with its learner, or a user's estimator.

    Attributes
    ----------
    method, learner : str
        Its identity, as in the columns of ``Results.scores``.
    label : str
        Its name in the ranking and in figures.
    key : str or None
        Its key in `METHODS`; None for a user's estimator or sampler.
    parts : Portable
        Its `Method` and `Learner`. Read them through `definition` and `base_learner`.
    preprocess : bool
        Whether it is given the output of `Preprocessor`, or X as it is.
    baseline : Contender or None
        What it is tested against, unless the user names another.
    params : Portable or None
        Values for its estimator's parameters, named as `with_params` takes them.
    tuned_on : tuple of str
        The name and the fingerprint of the data that chose its setting, if any did. A plan keeps
        them only if that is its own data.
    """

    method: str
    learner: str
    label: str = field(compare=False)
    key: str | None = field(compare=False, repr=False)
    parts: Portable[tuple[Method, Learner | None]] = field(compare=False, repr=False)
    preprocess: bool = field(default=True, compare=False, repr=False)
    baseline: "Contender | None" = field(default=None, compare=False, repr=False)
    params: Portable[Params] | None = field(default=None, compare=False, repr=False)
    tuned_on: tuple[str, ...] = field(default=(), compare=False, repr=False)

    @classmethod
    def of(cls, key: Any, learner: Any = OWN_LEARNER) -> Self:
        """A key of `METHODS` or any sampler, with a key of `LEARNERS` or any classifier."""
        built_in = isinstance(key, str)
        method = look_up(METHODS, key, "method") if built_in else _sampling(key)
        if not method.takes_learner:
            if not (isinstance(learner, str) and learner == OWN_LEARNER):
                raise InputError(f"{method.label} has its own learner, and takes no other.")
            return cls(key, OWN_LEARNER, method.label, key, Portable((method, None)))
        if isinstance(learner, str):
            name, base = learner, look_up(LEARNERS, learner, "learner")
        else:
            name = _class_name(learner)
            base = Learner(name, _Cloner(_checked_copy(learner)))
        label, parts = f"{method.label} · {base.label}", Portable[Any]((method, base))
        return cls(key if built_in else method.label, name, label, key if built_in else None, parts)

    @classmethod
    def of_estimator(cls, estimator: Any) -> Self:
        """A user's classifier or pipeline. Each fold gets a clone, with no parameter changed."""
        template, name = _checked_copy(estimator), _class_name(estimator)
        method = Method(name, Family.OWN, "", lambda _: clone(template), takes_learner=False)
        return cls(name, name, name, None, Portable((method, None)))

    @property
    def definition(self) -> Method:
        return self.parts.value[0]

    @property
    def base_learner(self) -> Learner | None:
        return self.parts.value[1]

    @property
    def runs_users_code(self) -> bool:
        return self.key is None or isinstance(getattr(self.base_learner, "factory", None), _Cloner)

    @property
    def has_rbf_svm(self) -> bool:
        return self.learner == "rbf-svm" or self.definition.is_committee

    @property
    def svm_settings(self) -> tuple[str, ...]:
        """Which of the settings C and gamma reach it."""
        if self.definition.is_committee:
            return "C", "gamma"
        return self.base_learner.takes if self.base_learner else ()

    @property
    def shares_fits(self) -> bool:
        """SCE-SVM shares only its clusters, with itself at other settings."""
        return self.definition.shares_fits or bool(self.params and self.definition.is_committee)

    def build(self, factory: EstimatorFactory) -> Any:
        """Its unfitted estimator for the factory's training rows."""
        factory = replace(factory, learner=self.base_learner)
        estimator = self.definition.build(factory)
        if self.params is not None:
            estimator = with_params(estimator, self.params.value, factory.data.classes)
        tuned = factory.settings.tune_svm and self.has_rbf_svm
        return factory.tuned_svm(estimator) if tuned else estimator


@dataclass(frozen=True, eq=False)
class _Cloner:
    """A user's learner as a factory. Two are equal if their learners' parameters are."""

    template: Any

    def __call__(self) -> Any:
        return clone(self.template)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Cloner) and settings_key(self.template) == settings_key(
            other.template
        )


def with_baselines(contenders: Sequence[Contender], *, add: bool = True) -> tuple[Contender, ...]:
    """Give each built-in method the plain form of its learner as its baseline.

    A user's own estimator, or one of several plain learners alone, gets the first plain learner or
    else the first method. With `add`, baselines that are missing join the end of the list.
    """
    given = list(contenders)
    added: list[Contender] = []
    first = next((each for each in given if each.key == "plain"), given[0])
    only_plain = all(each.key == "plain" or _stands_alone(each) for each in given)
    for position, contender in enumerate(given):
        if contender != first and (only_plain or _stands_alone(contender)):
            given[position] = replace(contender, baseline=first)
        wanted = _plain_form(contender)
        if wanted is None:
            continue
        found = next((each for each in (*given, *added) if _same_model(each, wanted)), None)
        if found is None and add:
            while wanted in (*given, *added):  # The user gave its name to something else.
                wanted = replace(wanted, method=f"{wanted.method} (baseline)")
            added.append(found := wanted)
        given[position] = replace(contender, baseline=found)
    return (*given, *added)


def _stands_alone(contender: Contender) -> bool:
    return contender.key is None and contender.base_learner is None


def _plain_form(contender: Contender) -> Contender | None:
    method, learner = contender.parts.value
    if learner is None or contender.key == "plain":
        plain = Contender.of(*method.baseline) if method.baseline else None
    else:
        label = f"{METHODS['plain'].label} · {learner.label}"
        plain = Contender(
            "plain", contender.learner, label, "plain", Portable((METHODS["plain"], learner))
        )
    return plain and replace(plain, preprocess=contender.preprocess)


def _same_model(one: Contender, other: Contender) -> bool:
    first, second = ((each.key, each.base_learner, each.preprocess) for each in (one, other))
    return first == second


def _sampling(sampler: Any) -> Method:
    if isinstance(sampler, type) or not hasattr(sampler, "fit_resample"):
        raise InputError(
            f"A pair starts with a method's key or a sampler such as SMOTE(), not {sampler!r}."
        )
    template = clone(sampler)
    return Method(type(sampler).__name__, Family.OWN, "", lambda made: made.resampled(template))


def _checked_copy(estimator: Any) -> Any:
    if isinstance(estimator, type):
        raise InputError(
            f"{estimator.__name__} is a class. Give an instance: {estimator.__name__}()."
        )
    # Some, such as StackingClassifier, get their `predict` only when fitted.
    predicts = hasattr(estimator, "predict") or hasattr(type(estimator), "predict")
    if not (predicts and hasattr(estimator, "fit") and hasattr(estimator, "get_params")):
        raise InputError(
            f"{type(estimator).__name__} is not a scikit-learn classifier: it needs fit, predict "
            "and get_params."
        )
    return clone(estimator)


def _class_name(estimator: Any) -> str:
    return type(estimator[-1] if isinstance(estimator, Pipeline) else estimator).__name__
