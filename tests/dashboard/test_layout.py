"""Import-linter sees only the package, so the page scripts' imports are checked here."""

import ast
from importlib import import_module

import pytest

from overlapcore.paths import APP_ROOT

DASHBOARD = "overlapcore.dashboard"


def dashboard_imports(script):
    """Each dashboard module that a script imports, as (package, module)."""
    names = []
    for node in ast.walk(ast.parse(script.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [f"{node.module}.{alias.name}" for alias in node.names]
    return {tuple(f"{name}..".split(".")[2:4]) for name in names if name.startswith(DASHBOARD)}


@pytest.mark.parametrize("script", sorted(APP_ROOT.glob("pages/*.py")), ids=lambda path: path.stem)
def test_a_page_imports_only_what_core_and_its_own_package_export(script):
    core, own = (
        {(package, module) for module in import_module(f"{DASHBOARD}.{package}").__all__}
        for package in ("core", script.stem)
    )
    assert dashboard_imports(script) - core == own
