"""`compare`: any classifiers on the same folds, with tested differences."""

import warnings
from collections.abc import Collection, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike
from sklearn.exceptions import FitFailedWarning
from sklearn.utils import check_random_state

from overlapcore import defaults
from overlapcore.data.dataset import Dataset
from overlapcore.diagnosis.giveaways import LeftOutGiveaway
from overlapcore.errors import InputError, look_up
from overlapcore.experiments.contenders import OWN_LEARNER, Contender, with_baselines
from overlapcore.experiments.executors import open_executor
from overlapcore.experiments.learners import LEARNERS
from overlapcore.experiments.methods import METHODS, Family
from overlapcore.experiments.plan import make_plan
from overlapcore.experiments.results import Results
from overlapcore.experiments.runner import run_plan
from overlapcore.experiments.settings import Settings
from overlapcore.notices import Notice


def compare(
    methods: Mapping[str, Any] | Iterable[Any],
    X: Any,
    y: ArrayLike | None = None,
    *,
    cv: Any = 10,
    groups: ArrayLike | None = None,
    ratios: ArrayLike | None = None,
    positive: Any = None,
    preprocess: bool | Collection[str] = True,
    n_jobs: int | None = None,
    random_state: Any = 0,
    executor: Any = None,
    metric: Any = None,
    cost: float | None = None,
    budget: float | None = None,
    **settings: Any,
) -> Results:
    """Cross-validate classifiers on the same folds, and test the differences between them.

    Parameters
    ----------
    methods : dict of name to method, or list of methods
        A method is one of:

        - a scikit-learn classifier, or a scikit-learn or imbalanced-learn pipeline;
        - a built-in method's key, such as ``"separating"``. It wraps a linear SVM;
        - a built-in learner's key, such as ``"logistic"``, for that learner alone;
        - a pair of a method's key or a sampler, and a learner, such as ``(SMOTE(), "nb")`` or
          ``("separating", LogisticRegression())``.
    X : array-like of shape (n_samples, n_features), or Dataset
    y : array-like of shape (n_samples,), optional
        The classes. Leave it out if X is a `Dataset`. A loaded data set's X and y bring its groups,
        times and positive class with them.
    cv : int, splitter or iterable of (train, test), default=10
        A count gives shuffled stratified folds that keep each group, and each row's duplicates,
        together. The built-in methods' inner folds keep groups together too, and if every fold
        trains on earlier rows than it tests, so do they.
    groups : array-like of shape (n_samples,), optional
        Passed to `cv`, and to any splitter inside a method that asks for groups.
    ratios : float or list of float, optional
        Levels of imbalance to undersample to, in rows of the largest other class per positive
        row. By default the data is used as it is.
    positive : label, optional
        The class that F1, precision, recall and the ranking metrics describe; by default the
        rarest. If a method takes only two classes, this one stands against the rest.
    preprocess : bool or list of names, default=True
        Which methods get their input through a `Preprocessor`, fitted on each fold's training
        rows. The others get X as it is.
    n_jobs : int, optional
        Worker processes, as in scikit-learn: None is one, and -1 is one per core.
    random_state : int, RandomState or None, default=0
        Seeds the undersampling, the default folds and the built-in methods. Your own estimators and
        splitters keep their own seeds.
    executor : concurrent.futures.Executor or distributed.Client, optional
        Where to run, in place of `n_jobs`.
    metric : str or scorer, optional
        What to rank by: a key of `METRICS`, which are all measured anyway, or any scikit-learn
        scorer or its name. By default "macro_f1"; with a cost "cost", and with a budget "recall".
        A scorer sees y and the model's answers, but not X. Of two classes, it describes `positive`
        unless it has a ``pos_label``. If it needs probabilities, a method with none is calibrated.
    cost : float, optional
        The cost of missing a positive row, in false alarms. Every method is calibrated on inner
        folds, flags the rows above a probability of 1 / (1 + cost), and is ranked by its cost.
    budget : float, optional
        The rows that can be reviewed: a share below 1, or a count out of the rows of X. Every
        method flags its likeliest rows, by a threshold from inner folds, and is ranked by recall.
    **settings
        Other settings of `ExperimentSpec`, such as `repeats`, `nu`, `width` and `tune_svm`.
        ``calibrate=True`` adds the Brier score.

    Returns
    -------
    Results
        ``scores["method"]`` holds the names. Each built-in method is tested against the plain
        form of its own learner, which is added if it is missing. Your own estimators are tested
        against the first plain learner, or else the first method.

    Warns
    -----
    FitFailedWarning
        If a method fails. If all do, `InputError` is raised.
    UserWarning
        If columns of a DataFrame give the label away. No method uses them, unless
        ``keep_giveaways=True``.

    See Also
    --------
    compare_many : The same on several data sets, with tests across them.
    diagnose : Whether a table's trouble is overlap, imbalance or both.
    overlapcore.experiments.runner.run_experiment : The same comparison from a saved spec.

    References
    ----------
    .. [1] C. Nadeau and Y. Bengio, "Inference for the generalization error", Machine Learning 52,
       2003.

    Examples
    --------
    >>> from sklearn.datasets import make_circles
    >>> from sklearn.svm import SVC
    >>> from overlapcore import compare
    >>> X, y = make_circles(200, noise=0.1, factor=0.4, random_state=0)
    >>> results = compare({"line": "logistic", "mine": SVC()}, X, y, cv=5)
    >>> results.summary()[["Method", "Finding", "Against"]].iloc[0].tolist()
    ['mine', 'better', 'line']
    """
    data = Dataset.from_arrays(X, y, groups, positive)
    settings |= {"metric": metric, "cost": cost, "budget": budget}
    checked, contenders, cv = checked_arguments(
        methods, cv, ratios, preprocess, random_state, settings
    )
    plan = make_plan(checked, contenders, data, cv)
    if not isinstance(X, Dataset):
        plan = replace(plan, notes=data.notices + plan.notes)
    warn_of_columns_left_out(plan.notes)
    with chosen_executor(n_jobs, executor) as chosen:
        results = run_plan(plan, chosen)
    _report_failures(results)
    return results


def checked_arguments(
    methods: Any, cv: Any, ratios: Any, preprocess: Any, random_state: Any, settings: dict[str, Any]
) -> tuple[Settings, list[Contender], Any]:
    """`compare`'s arguments as settings, contenders with baselines, and a splitter or None."""
    contenders = _contenders(methods, preprocess)
    for name, ours in (("folds", "cv"), ("seed", "random_state")):
        if name in settings:
            raise InputError(f"There is no setting {name!r}. Use {ours}.")
    if isinstance(cv, Real) and not (isinstance(cv, Integral) and int(cv) >= 2):
        raise InputError(f"cv must be at least 2 folds, not {cv!r}.")
    if isinstance(cv, Real | None):
        settings["folds"], cv = 10 if cv is None else cv, None
    if settings.get("against_rest") is not None:
        settings["against_rest"] = str(settings["against_rest"])
    if not isinstance(random_state, Integral):
        random_state = check_random_state(random_state).randint(2**30)
    # A scheme fits the SVDDs anyway, so recording the test rows' regions then costs nothing.
    settings.setdefault(
        "regions", any(each.definition.family == Family.SCHEME for each in contenders)
    )
    levels = [] if ratios is None else np.atleast_1d(ratios).tolist()
    checked = Settings(ratios=levels, seed=random_state, **settings).measuring()
    return checked, list(with_baselines(contenders, add=checked.add_baselines)), cv


def one_method(method: Any) -> Any:
    """As `compare`'s `methods`. It may be in a list already, or named in a dict."""
    methods = method if isinstance(method, Mapping | list) else [method]
    if len(methods) != 1:
        raise InputError(f"Give one method, not {len(methods)}. To try several, use compare.")
    return methods


def chosen_executor(n_jobs: int | None, executor: Any) -> AbstractContextManager[Any]:
    """The user's executor, or else workers for `n_jobs`, or else None for this process."""
    if executor is not None and not hasattr(executor, "submit"):
        raise InputError(f"executor must be an Executor or a Dask Client, not {executor!r}.")
    workers = effective_n_jobs(n_jobs) if executor is None else 1
    return open_executor(workers) if workers > 1 else nullcontext(executor)


def _contenders(methods: Any, preprocess: bool | Collection[str]) -> list[Contender]:
    """One `Contender` for each entry of `compare`'s `methods`."""
    if isinstance(methods, Mapping):
        found = [replace(_contender(m), method=str(n), label=str(n)) for n, m in methods.items()]
    else:
        single = isinstance(methods, str) or hasattr(methods, "fit")
        found = [_contender(method) for method in ([methods] if single else methods)]
    if not found:
        raise InputError("Choose at least one method.")
    if repeated := [each.label for at, each in enumerate(found) if each in found[:at]]:
        raise InputError(f"Two methods are called {repeated[0]!r}. Name them in a dict.")
    names = dict.fromkeys(each.method for each in found)
    if isinstance(preprocess, bool | np.bool_ | None):
        preprocess = names if preprocess else ()
    preprocess = [preprocess] if isinstance(preprocess, str) else preprocess
    for name in preprocess:
        look_up(names, name, "method")
    return [replace(each, preprocess=each.method in preprocess) for each in found]


def _contender(method: Any) -> Contender:
    if isinstance(method, tuple) and len(method) == 2:
        return Contender.of(*method)
    if not isinstance(method, str):
        return Contender.of_estimator(method)
    look_up(METHODS | LEARNERS, method, "method or learner")
    if method not in METHODS:
        return replace(Contender.of("plain", method), method=method)
    return Contender.of(method, defaults.LEARNER if METHODS[method].takes_learner else OWN_LEARNER)


def warn_of_columns_left_out(notes: Iterable[str], prefix: str = "") -> None:
    """A script may never print the notes."""
    for note in notes:
        if isinstance(note, LeftOutGiveaway):
            warnings.warn(f"{prefix}{note}", stacklevel=3)


def _report_failures(results: Results) -> None:
    failed = results.fits.dropna(subset="error").drop_duplicates(["method", "learner"])
    lines = [
        Notice(results.label_of(f.method, f.learner), ": ", f.error) for f in failed.itertuples()
    ]
    if results.fits["error"].notna().all():
        raise InputError("Every method failed. ", lines[0])
    for line in lines:
        warnings.warn(line, FitFailedWarning, stacklevel=3)
