"""A digest of a plan that changes with its data, folds, settings, estimators and their code."""

import dis
import io
import site
import sys
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
import joblib

from overlapcore.experiments.plan import Plan
from overlapcore.experiments.settings import Settings
from overlapcore.studies.checkpoints import current_versions, digest

_INSTALLED = (
    *site.getsitepackages(),
    site.getusersitepackages(),
    str(Path(__file__).parents[1]),
)
_CachedFunction = type(cache(len))
_CACHES = ("_abc_impl", "__slotnames__")
"""What Python itself adds to a class as it is used."""


def plan_fingerprint(plan: Plan) -> str | None:
    """Equal for equal plans, in any process. None if an estimator cannot be described."""
    data, describer = plan.dataset, _Describer()
    methods = [(repr(c), c.preprocess, c.parts.value) for c in plan.contenders]
    try:
        code = describer.describe((methods, plan.metrics.value))
    except Exception:  # An object's own __reduce__ may raise anything.
        return None
    return digest(
        current_versions(),
        code,
        joblib.hash((data.X, data.labels, data.groups, data.times, data.positive)),
        plan.settings.model_dump(include=set(Settings.model_fields) - {"metric"}),
        plan.budget_share,
        [(fold.level, fold.rows_key) for fold in plan.folds()],
    )


class _Describer(cloudpickle.Pickler):
    """Walks through objects as pickling does, but only to hash them. Nothing is ever loaded.

    A pickle names a class, and so misses an edit to it. Here the user's own classes and functions
    count by their code, and installed ones by their library's version.
    """

    def __init__(self) -> None:
        self._bytes = io.BytesIO()
        self._libraries: set[str] = set()
        super().__init__(self._bytes)

    def describe(self, value: object) -> str:
        self.dump(value)
        modules = {name: sys.modules.get(name) for name in sorted(self._libraries)}
        versions = {name: getattr(each, "__version__", None) for name, each in modules.items()}
        return digest(self._bytes.getvalue(), versions)

    def persistent_id(self, value: Any) -> Any:
        """A set of strings has another order in every process."""
        is_words = type(value) in (set, frozenset) and all(type(each) is str for each in value)
        return sorted(value) if is_words else None

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            return _standing_for(value.co_code, value.co_consts, value.co_names)
        if isinstance(value, _CachedFunction):  # It would be pickled by its name.
            return _standing_for(value.__wrapped__)
        if not isinstance(value, type | FunctionType | ModuleType):
            return NotImplemented
        name = value.__name__ if isinstance(value, ModuleType) else value.__module__ or ""
        if _is_installed(name):
            self._libraries.add(name.partition(".")[0])
            if "<" not in getattr(value, "__qualname__", ""):  # A closure holds values too.
                return super().reducer_override(value)
        if isinstance(value, FunctionType):
            used = {n: value.__globals__.get(n) for n in _names_in(value.__code__)}
            defaults = value.__defaults__, value.__kwdefaults__
            imported = _imports_in(value.__code__, value.__globals__)
            return _standing_for(value.__code__, defaults, value.__closure__, used, imported)
        if isinstance(value, ModuleType):
            members = {n: v for n, v in vars(value).items() if not n.startswith("__")}
            return _standing_for(members)
        members = {n: v for n, v in vars(value).items() if n not in _CACHES}
        return _standing_for(value.__bases__, members)


def _standing_for(*parts: object) -> tuple[Any, ...]:
    """As an object's state, the parts may refer back to the object."""
    return list, (), parts


def _names_in(code: CodeType) -> list[str]:
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    return [*code.co_names, *(name for each in inner for name in _names_in(each))]


def _imports_in(code: CodeType, namespace: dict[str, Any]) -> list[ModuleType | None]:
    """The modules that the code imports as it runs. None stands for one that is absent."""
    steps = [each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG"]
    modules: list[ModuleType | None] = []
    # The two instructions before an import load its level, and the names that it takes.
    for level, names, step in zip(steps, steps[1:], steps[2:], strict=False):
        if step.opname == "IMPORT_NAME":
            try:
                modules.append(__import__(step.argval, namespace, None, names.argval, level.argval))
            except ImportError:
                modules.append(None)
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    return [*modules, *(module for each in inner for module in _imports_in(each, namespace))]


def _is_installed(module: str) -> bool:
    if module == "__main__":  # A notebook's may be the file of its launcher.
        return False
    if module.partition(".")[0] in sys.stdlib_module_names:
        return True
    file = getattr(sys.modules.get(module), "__file__", None)
    return file is not None and any(Path(file).is_relative_to(each) for each in _INSTALLED)
