PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: run test test-processes test-all simulate bench lint format pin

run: $(INSTALLED)
	@$(BIN)/sayso chat

# The tests that start no process, browser or PostgreSQL. Where it can, it keeps their files in memory, since each
# commit waits for a sync.
test: $(INSTALLED)
	$(if $(wildcard /dev/shm),TMPDIR=/dev/shm) $(BIN)/pytest -q -n 2 --dist worksteal -m "not processes"

# The rest. Three workers keep two cores busy, since these tests wait for other processes.
test-processes: $(INSTALLED)
	$(BIN)/pytest -q -n 3 --dist worksteal -m processes

test-all: test test-processes

# About an hour in all. RUNS and KILLS shorten it.
RUNS ?= 1000
KILLS ?= 200
simulate: $(INSTALLED)
	$(BIN)/python -m tests.simulation.safeguards
	$(BIN)/python -m tests.simulation $(RUNS)
	$(BIN)/python -m tests.simulation.cluster $(KILLS)

# Slow, and needs an idle machine. See docs/performance.md.
bench: $(INSTALLED)
	@for name in booking prompt starting load scaling watching history stalls understanding; do $(BIN)/python -m bench.$$name || exit; done

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(INSTALLED)
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

# Needs uv. Pins every platform's and Python's dependencies in one file.
pin:
	uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 --no-header --no-annotate -q -o constraints.txt

# Progress goes to stderr, so that `make run` can be piped.
$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Sayso needs Python 3.11 or newer: try make PYTHON=python3.11")'
	@echo "Installing into .venv. This takes a minute or two, once." >&2
	@$(PYTHON) -m venv .venv
	@$(BIN)/python -m pip install -q --disable-pip-version-check -c constraints.txt -e '.[dev]' >&2
	@touch $@
