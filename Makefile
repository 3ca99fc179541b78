PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile
AXE := .venv/npm/node_modules/axe-core/axe.min.js

.PHONY: run test test-browser lint wheel-check newest-check benchmarks

run: .venv/.run
	$(BIN)/streamlit run app.py

test: .venv/.dev
	$(PYTEST) --ignore tests/browser

test-browser: .venv/.dev $(AXE)
	$(PYTEST) tests/browser

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel-check: .venv/.dev
	rm -rf dist
	$(BIN)/python -m build --wheel --quiet
	PYTHONPATH=. $(BIN)/python .ci/check_install.py dist/*.whl

# To try another Python: make newest-check NEWEST=python3.13
NEWEST ?= $$(.ci/newest-python)
newest-check: .venv/.dev
	python="$(NEWEST)" && PYTHONPATH=. $(BIN)/python .ci/check_install.py --checkout "$$python"

benchmarks: .venv/.dev
	$(BIN)/python -m benchmarks

# Without npm the accessibility tests skip, except in CI, where they fail.
$(AXE): Makefile
	-npm install --silent --no-save --ignore-scripts --prefix .venv/npm axe-core@4.14.1 && touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e .
	touch $@

.venv/.dev: pyproject.toml $(wildcard requirements*.txt) | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e ".[dev]"
	touch $@ .venv/.run
