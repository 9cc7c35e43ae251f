BIN := .venv/bin
# A folder of constraints files, each named for its Airflow version. See docs/versions.md.
MWAA_CONSTRAINTS ?= .ci/constraints

.PHONY: demo test lint versions bench system

## Run the example three times in the sandbox
demo: .venv/sandbox.installed system
	@$(BIN)/python scripts/demo.py

## Lint, types, import rules and tests
test: lint system
	$(BIN)/pytest -n 3 --dist loadgroup

lint: .venv/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

## Install the wheel and run the example under each constraints file
versions: .venv/dev.installed system
	$(BIN)/python scripts/versions.py "$(MWAA_CONSTRAINTS)"/*.txt

## Measure against the peers, in an environment apart: Amazon's deferred operators need an older botocore
bench: .venv/dev.installed system
	@$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python .venv/bench
	@$(BIN)/uv pip install --quiet --compile-bytecode --python .venv/bench/bin/python --editable '.[bench]'
	.venv/bench/bin/python -m benchmarks $(BENCH)

system: .venv/sandbox.installed
	@$(BIN)/python scripts/system_packages.py

.venv/%.installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing the project and its '$*' extra into .venv. The first time, this takes a few minutes."
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[$*]'
	@touch $@

$(BIN)/python:
	@sh scripts/make_venv.sh
