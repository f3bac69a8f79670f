PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal

# Nothing that make starts reads a real server's pbem.env.
export PBEM_SETTINGS := /dev/null
# The tests start Python hundreds of times, and each would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-slow test-all test-faults lint benchmark messages

# The demo keeps to its own folder, whatever the shell has set for a real server.
run: .venv/.has-server
	PBEM_DATA=demo-data DATABASE_URL= PBEM_RELAY= PBEM_IMAP= PBEM_URL= PBEM_HOST= $(BIN)/pbem serve --demo

# The tests that need only Python.
test: .venv/.has-test
	$(PYTEST) -m "not slow"

# The rest: the second run on PostgreSQL, all that starts Chromium, Postfix, Dovecot or a real server,
# and the proofs of the puzzles.
test-slow: .venv/.has-test
	$(PYTEST) -m slow

test-all: .venv/.has-test
	$(PYTEST)

test-faults: .venv/.has-test
	FAULT_KILLS=60 FUZZ_RUNS=20000 RANDOM_CLUBS=50 $(BIN)/pytest -s -k "test_faults or damaged or anything_goes or provider_faults or fair_time"
	EXAMPLES_FACTOR=10 $(PYTEST) -m hypothesis

lint: .venv/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/.has-benchmark
	$(BIN)/python benchmarks/records.py
	$(BIN)/python benchmarks/reading_mail.py
	$(BIN)/python benchmarks/server.py

# The template from which a translation starts.
messages: .venv/.has-server
	$(BIN)/pybabel extract -F babel.cfg -k msg -k template -k plural:1,2 -c Translators: --no-location --sort-output --project pbem -o pbem/locales/pbem.pot .

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.has-server: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
