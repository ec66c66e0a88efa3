PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint benchmark fit assets

demo: .venv/installed
	@$(BIN)/python scripts/fetch_assets.py --demo
	@$(BIN)/facegauge demo --models .cache/models

test: assets
	$(BIN)/pytest

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmark: assets
	$(BIN)/python -m benchmarks

fit: assets
	$(BIN)/python -m scripts.fit_ranges
	$(BIN)/python -m scripts.fit_profile
	$(BIN)/python -m scripts.fit_cast

assets: .venv/installed-dev
	$(BIN)/python scripts/fetch_assets.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@ .venv/installed
