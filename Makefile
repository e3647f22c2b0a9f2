# The first Python here that is 3.11 or newer. Override with `make PYTHON=...`.
PYTHON ?= $(shell for python in python3 python3.14 python3.13 python3.12 python3.11 python; do \
	$$python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$python && break; done)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps
LOCK := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --generate-hashes --no-annotate \
	--custom-compile-command 'make lock'

.PHONY: demo test lint benchmark lock schemas

demo: .venv/installed
	@$(BIN)/triage plan examples/*.md --release 2.13 --classifier local

test: .venv/installed
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadgroup

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/deptry triage

benchmark: .venv/installed
	$(BIN)/python -m benchmarks $(ISSUES)

schemas: .venv/installed
	$(BIN)/python -m docs.settings

lock:
	$(LOCK) pyproject.toml --all-extras --group dev -o requirements/dev.txt
	for group in installer action openai learn pages encoder; do \
		$(LOCK) --group $$group -c requirements/dev.txt -o requirements/$$group.txt || exit; done

.venv/installed: requirements/dev.txt pyproject.toml
	$(if $(PYTHON),,$(error Python 3.11 or newer was not found. Install it, or name it: make PYTHON=/path/to/python))
	@echo "Setting up .venv, which takes about a minute the first time." >&2
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@$(INSTALL) --require-hashes -r requirements/dev.txt
	@$(INSTALL) --no-build-isolation --editable .
	@touch $@
