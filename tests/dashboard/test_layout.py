"""Import-linter sees only the package, so the page scripts' imports are checked here."""

import ast

import pytest

from overlapcore.paths import APP_ROOT

DASHBOARD = "overlapcore.dashboard"


def dashboard_imports(script):
    """The dashboard's packages that a script imports from."""
    names = []
    for node in ast.walk(ast.parse(script.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [f"{node.module}.{alias.name}" for alias in node.names]
    return {f"{name}.".split(".")[2] for name in names if name.startswith(DASHBOARD)}


@pytest.mark.parametrize("script", sorted(APP_ROOT.glob("pages/*.py")), ids=lambda path: path.stem)
def test_a_page_imports_only_core_and_its_own_package(script):
    assert dashboard_imports(script) - {"core"} == {script.stem}
