VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
BIN := .venv/bin
DIST ?= dist
WIDGET := app/bookwheel/api/widget
# Set TORCH_INDEX= (empty) for the CUDA build, which is several gigabytes.
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu

# Compiled loops check their indexes in tests, so that code is kept apart.
PYTEST := NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=$(CURDIR)/.venv/loops $(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile

.PHONY: demo test quick lint widget setup env kpz lock

demo: setup
	$(BIN)/bookwheel demo

test: .venv/dev
	$(PYTEST)

# For every small step: the engine, the models and the API, on SQLite alone.
quick: .venv/dev
	$(PYTEST) -k "not postgres and not any_route" app trainer \
		tests/engine tests/trainer/test_lightgcn.py tests/api/test_carousels.py tests/privacy/test_guards.py

lint: .venv/dev node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx eslint .
	npx tsc
	npx tsc --project tsconfig.console.json
	node $(WIDGET)/build.js $(CURDIR)/node_modules/.built
	@diff -rq $(WIDGET)/built node_modules/.built || (echo "Run make widget." >&2; exit 1)

# The bundles are committed, so that running Bookwheel needs no Node.
widget: node_modules
	node $(WIDGET)/build.js

setup: .venv/installed

env:
	@python3 deploy/make_env.py

# The plugin for Koha.
kpz:
	@mkdir -p $(DIST)
	@cd integrations/koha && python3 -m zipfile -c $(abspath $(DIST))/bookwheel.kpz Koha
	@echo "Wrote $(DIST)/bookwheel.kpz." >&2

# The versions in the Docker images. Add UPGRADE=--upgrade to move all of them on.
lock: .venv/dev
	$(BIN)/uv pip compile -q pyproject.toml --all-extras --universal $(UPGRADE) \
		--python-version $(VERSION) --no-annotate --custom-compile-command 'make lock' -o deploy/constraints.txt

.venv/installed: pyproject.toml
	@echo "Installing into .venv. This takes a few minutes, once."
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q --no-deps torch $(if $(TORCH_INDEX),--index-url $(TORCH_INDEX)) || \
		echo "PyTorch's CPU build is out of reach, so its CUDA build is next: several gigabytes."
	$(BIN)/pip install -q --prefer-binary -e '.[train]'
	touch $@

.venv/dev: .venv/installed requirements-dev.txt
	$(BIN)/pip install -q -r requirements-dev.txt
	touch $@

node_modules: package.json
	npm install --silent --no-package-lock --no-audit --no-fund
	touch $@
