# `make setup` installs everything; the other targets run it themselves.

PYTHON ?= $(firstword $(shell command -v python3.11; command -v python3.12) python3)
BIN := .venv/bin

.PHONY: setup demo test lint benchmark

setup: .venv/installed
	@$(BIN)/action-annot models > /dev/null

demo: setup
	$(BIN)/action-annot demo

test: setup
	$(BIN)/pytest

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: setup
	$(BIN)/python benchmarks/accuracy.py
	$(BIN)/python benchmarks/speed.py

.venv/installed: pyproject.toml constraints.txt tools/system_packages.sh
	tools/system_packages.sh $(PYTHON)
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable '.[dev]'
	touch $@
