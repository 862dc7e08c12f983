PYTHON ?= python3
BIN := .venv/bin
# Kernels and tests start `python`, `jupyter` and `nbgrader` by name.
export PATH := $(CURDIR)/$(BIN):$(PATH)
# Without compiled bytecode, every kernel starts nearly twice as slowly.
unexport PYTHONDONTWRITEBYTECODE

NBVAL := --nbval --nbval-current-env notebooks solutions

.PHONY: setup lab formgrader test lint test-slow test-browser test-conda outputs bench

setup: .venv/test.installed

.venv/%.installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "The course needs Python 3.11 or later: make PYTHON=python3.11 ...")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@

lab: setup
	$(BIN)/course lab

formgrader: setup
	$(BIN)/jupyter lab

test: setup
	$(BIN)/pytest -n auto --dist loadscope tests $(NBVAL)

lint: .venv/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-slow: .venv/dev.installed
	$(BIN)/pytest -m slow

test-browser: .venv/dev.installed
	$(BIN)/pytest -m browser

CONDA ?= conda
test-conda:
	rm -rf build/conda
	$(CONDA) env create --yes --quiet --prefix build/conda --file environment.yml
	$(CONDA) run --prefix build/conda build/conda/bin/python -m pytest $(NBVAL)

outputs: setup
	$(BIN)/python scripts/store_outputs.py $(or $(NOTEBOOKS),notebooks/*.ipynb solutions/*/*.ipynb)

bench: .venv/bench.installed
	set -e; for script in benchmarks/[a-z]*.py; do echo "== $$script"; $(BIN)/python $$script; done
