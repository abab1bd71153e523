PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --disable-pip-version-check -c requirements.txt torch==2.13.0

.PHONY: run prepare pretrained test test-slow lint benchmark screenshots

run: .venv/installed
	$(BIN)/longtail app $(ARGS)

prepare: .venv/installed
	$(BIN)/longtail prepare $(ARGS)

pretrained: .venv/installed
	$(INSTALL) -e '.[pretrained]'

# One thread a process, since threads that compete for a core slow each other down.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 --dist worksteal

test: .venv/installed-dev
	$(PYTEST) -m "not slow" $(ARGS)

test-slow: .venv/installed-dev
	$(PYTEST) -m slow $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

screenshots: .venv/installed-dev
	$(BIN)/python -m benchmarks.screenshots

# Checked first, since a .venv made by an old Python would stay and fail every later attempt.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit(\
	"Longtail needs Python 3.11 or later, and $(PYTHON) is %d.%d. " % sys.version_info[:2] + \
	"Name another, as in: make run PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

# The stamp files let a second `make run` start without the network.
.venv/installed: pyproject.toml requirements.txt | $(BIN)/pip
	$(INSTALL) -e .
	touch $@

.venv/installed-dev: pyproject.toml requirements.txt | $(BIN)/pip
	$(INSTALL) -e '.[dev]'
	touch .venv/installed $@
