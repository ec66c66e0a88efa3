PYTHON ?= python3
WORKERS ?= 2
BIN := .venv/bin
OLDEST := .cache/oldest
SMOKE_TESTS := tests/test_tables.py tests/models/test_download.py tests/reports tests/web/test_api.py \
	tests/cli/test_core.py tests/vision/test_finder.py::test_every_format \
	tests/cli/test_calibrate.py::test_evaluate_writes_a_report_despite_a_bad_photo \
	tests/live/test_command.py::test_an_annotated_video \
	tests/live/test_mqtt.py::test_even_a_short_file_is_published_and_leaves_no_name \
	tests/vision/test_batch.py::test_the_commands_give_the_same_results
NEW_ENOUGH := -c 'import sys; sys.exit(sys.version_info < (3, 11))'

.PHONY: demo test test-oldest lint benchmark fit api assets venv

demo: .venv/installed
	@$(BIN)/python scripts/fetch_assets.py --demo
	@$(BIN)/facegauge demo --models .cache/models

test: assets
	$(BIN)/pytest --numprocesses $(WORKERS) --dist loadgroup

# Every dependency at the lowest version that pyproject.toml allows.
test-oldest: assets
	$(BIN)/python -m venv --clear $(OLDEST)
	$(BIN)/python scripts/oldest_versions.py > $(OLDEST)/constraints.txt
	$(OLDEST)/bin/python -m pip install --quiet --constraint $(OLDEST)/constraints.txt \
		--editable '.[mqtt,cluster]' pytest hypothesis httpx
	$(OLDEST)/bin/pytest $(SMOKE_TESTS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmark: assets
	$(BIN)/python -m benchmarks

fit: assets
	$(BIN)/python -m pip install --quiet --editable '.[fit]'
	$(BIN)/python -m scripts.fit_rotation_head
	$(BIN)/python -m scripts.fit_ranges
	$(BIN)/python -m scripts.fit_profile
	$(BIN)/python -m scripts.fit_cast

api: .venv/installed-dev
	$(BIN)/python -m scripts.api_reference

assets: .venv/installed-dev
	$(BIN)/python scripts/fetch_assets.py

# Keeps a working .venv, and replaces one that a failed try left behind.
venv:
	@$(BIN)/python $(NEW_ENOUGH) 2>/dev/null && $(BIN)/python -c "import pip" 2>/dev/null || { \
		$(PYTHON) $(NEW_ENOUGH) || { \
			echo "facegauge needs Python 3.11 or later, but $(PYTHON) is $$($(PYTHON) -V 2>&1)." \
				"Name a newer one: make $(MAKECMDGOALS) PYTHON=python3.12" >&2; exit 1; }; \
		$(PYTHON) -m venv --clear .venv; }

.venv/installed: pyproject.toml | venv
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@ .venv/installed
