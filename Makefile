PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench

demo: .venv/demo
	$(BIN)/adl-gateway demo

test: .venv/test
	$(BIN)/pytest --numprocesses auto

lint: .venv/lint .venv/test
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: .venv/test
	$(BIN)/python -m tools.bench $(BENCH)

# One stamp for each extra in pyproject.toml.
.venv/demo .venv/test .venv/lint: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[$(@F)]'
	touch $@

$(BIN)/pip:
	$(PYTHON) -m venv .venv
