PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
ROOT := $(if $(filter 0,$(shell id -u)),,sudo)
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test test-browser

demo: .venv/reader.installed
	$(BIN)/inkdigit read examples/page.jpg

test: .venv/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest

test-browser: .venv/dev.installed
	command -v chromium || { $(ROOT) apt-get update && $(ROOT) apt-get install --yes --no-install-recommends chromium; }
	$(BIN)/pytest -m browser

.venv/reader.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(PIP) --editable .
	touch $@

.venv/dev.installed: .venv/reader.installed
	$(PIP) --editable '.[dev]'
	touch $@
