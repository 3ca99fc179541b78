"""Imports that wait for first use. The libraries load slowly, and ``--help`` needs none."""

from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import Any


def deferred(path: str) -> Callable[..., Any]:
    """Stands for the class or function ``"module:name"``, and imports it when it is called."""
    return partial(_call, path)


def _call(path: str, /, *args: Any, **kwargs: Any) -> Any:
    return resolve_name(path)(*args, **kwargs)


def public_name(package: str, name: str, public: Sequence[str], homes: Sequence[str]) -> Any:
    """A package's attribute: a `public` name, from the first of `homes` to have it, or a module."""
    if name in public:
        modules = (import_module(home, package) for home in homes)
        return next(getattr(module, name) for module in modules if hasattr(module, name))
    if name.isidentifier() and not name.startswith("_") and find_spec(f"{package}.{name}"):
        return import_module(f"{package}.{name}")
    raise AttributeError(f"module {package!r} has no attribute {name!r}")
