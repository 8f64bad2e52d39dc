PYTHON ?= python3
TESTS ?= -n auto
BIN := .venv/bin

.PHONY: demo test test-floors lint

demo: .venv/installed
	$(BIN)/labelsure demo

test: .venv/installed-dev
	$(BIN)/pytest -n auto

# The tests again, on the lowest versions that pyproject.toml allows. Those need Python 3.11 or 3.12.
test-floors: .venv-floors/installed
	.venv-floors/bin/pytest $(TESTS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

.venv-floors/installed: pyproject.toml
	$(PYTHON) -m venv --clear .venv-floors
	grep -oE '[a-z0-9-]+(\[[a-z]+\])?>=[0-9.]+' $< | sed -E 's/(\[.*\])?>=/==/' > .venv-floors/floors.txt
	.venv-floors/bin/pip install --quiet --constraint .venv-floors/floors.txt --editable '.[dev]'
	touch $@
