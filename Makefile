PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint requirements.lock --editable

.PHONY: install demo test lint test-lifecycle test-rest test-image bench lock

install: .venv/platform

demo: .venv/platform
	$(BIN)/tendsto demo

test: .venv/dev
	$(MAKE) --jobs 3 --output-sync --keep-going lint test-lifecycle test-rest

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Two halves of like length, side by side.
LIFECYCLE := $(addprefix tests/,pipelines components infra test_story.py cli registry drift)

test-lifecycle: .venv/dev
	OMP_NUM_THREADS=1 $(BIN)/pytest $(LIFECYCLE)

test-rest: .venv/dev
	OMP_NUM_THREADS=1 $(BIN)/pytest $(addprefix --ignore=,$(LIFECYCLE))

# Needs buildah and root. Builds the images, and runs the manifests' pods and the steps in them.
test-image: .venv/dev
	TENDSTO_TEST_IMAGES=1 $(BIN)/pytest tests/infra/in_images.py tests/infra/test_pods.py \
		tests/infra/test_upkeep.py

bench: .venv/dev
	$(BIN)/python -m benchmarks

# Needs uv. Versions that are locked already stay, unless pyproject.toml rules them out.
lock:
	uv pip compile --quiet --universal --all-extras --no-header --no-annotate \
		--python-version 3.11 --output-file requirements.lock pyproject.toml

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/platform: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) ".[platform]"
	@touch $@

.venv/dev: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) ".[platform,transformer,dev]"
	@touch $@ .venv/platform
