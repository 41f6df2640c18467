# Each target builds the virtual environment that it needs. Only Python 3.11+ and make are assumed.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test test-slow test-lowest lint docs bench

demo: $(VENV)/.has-nothing
	$(BIN)/verif demo -o verif-demo

test: $(VENV)/.has-test
	$(BIN)/pytest -n auto $(ARGS)

test-slow: $(VENV)/.has-test
	$(BIN)/pytest -n auto -m slow -o faulthandler_timeout=3600 $(ARGS)

test-lowest: $(VENV)/.has-test
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(VENV)-lowest
	$(BIN)/uv pip install --quiet --python $(VENV)-lowest --resolution lowest-direct --editable ".[test]"
	$(VENV)-lowest/bin/pytest -n auto $(ARGS)

lint: $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

docs: $(VENV)/.has-docs
	$(BIN)/mkdocs build --strict

bench: $(VENV)/.has-bench
	$(BIN)/python tests/benchmarks/run.py $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".$(if $(filter nothing,$*),,[$*])"
	@touch $@
