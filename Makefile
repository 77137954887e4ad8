PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PYTEST := pytest -q -n auto --maxprocesses 4 --dist worksteal

.PHONY: catalogue test test-bounds test-browser test-oldest test-newest lint bench wheel-check
.PHONY: platform-check

catalogue: $(VENV)/.installed
	@$(BIN)/ggmcat build --db db/catalogue.duckdb \
		$(if $(MAX_VERTICES),--max-vertices $(MAX_VERTICES)) \
		$(if $(WISHART_VERTICES),--wishart-vertices $(WISHART_VERTICES)) \
		$(if $(ML_DEGREE_VERTICES),--ml-degree-vertices $(ML_DEGREE_VERTICES))

test: $(VENV)/.installed-test
	$(BIN)/$(PYTEST)

# The kernels' tests with every index checked. The cache ignores that option, so it gets a new one.
KERNEL_TESTS := wishart linalg likelihood lasso thresholds invariants graphs \
	degrees data/correlations analyses/posterior
test-bounds: $(VENV)/.installed-test
	cache=$$(mktemp -d) && trap 'rm -r "$$cache"' EXIT && \
		NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=$$cache $(BIN)/$(PYTEST) $(KERNEL_TESTS:%=tests/%)

# It needs Chromium on PATH.
test-browser: $(VENV)/.installed-browser
	$(BIN)/pytest -q tests/browser

# Both ends of what pyproject.toml allows. They need uv on PATH.
test-oldest:
	uv venv --quiet --clear --python 3.11 .venv-oldest
	uv pip install --quiet --python .venv-oldest --resolution lowest-direct --editable ".[test]"
	.venv-oldest/bin/$(PYTEST)

test-newest:
	uv venv --quiet --clear --python 3.14 .venv-newest
	uv pip install --quiet --python .venv-newest --upgrade --editable ".[test]"
	.venv-newest/bin/$(PYTEST) -W error::DeprecationWarning -W error::FutureWarning

lint: $(VENV)/.installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# make bench BENCH=simulate runs one of them.
bench: catalogue
	@for script in scripts/bench_$(or $(BENCH),*).py; do \
		echo "== $$script"; \
		GGMCAT_DB=$$PWD/db/catalogue.duckdb OPENBLAS_NUM_THREADS=1 $(BIN)/python $$script || exit; \
	done

wheel-check: $(VENV)/.installed
	bash scripts/check_wheel.sh $(BIN)/python

# Whether the versions that an installer picks have wheels, on each platform that the README names.
# It needs uv. pynauty is left out, as it is compiled on the spot.
PLATFORMS := x86_64-manylinux_2_28 aarch64-manylinux_2_28 aarch64-apple-darwin x86_64-apple-darwin
TARGETS := $(foreach python,3.11 3.12 3.13,$(PLATFORMS:%=%/$(python))) x86_64-manylinux_2_28/3.14
platform-check:
	@work=$$(mktemp -d) && trap 'rm -r "$$work"' EXIT && echo pynauty > $$work/left-out && \
	for target in $(TARGETS); do \
		resolve="uv pip compile --quiet --excludes $$work/left-out \
			--python-platform $${target%/*} --python-version $${target#*/}"; \
		$$resolve pyproject.toml > $$work/picked.txt || exit; \
		$$resolve --only-binary :all: $$work/picked.txt > /dev/null || exit; \
		echo "$$target has wheels"; \
	done

$(BIN)/python:
	@$(PYTHON) scripts/check_python.py
	$(PYTHON) -m venv $(VENV)

# Later versions of typer work too, but they import pydantic, which adds 0.1 s to every command.
$(VENV)/.installed: pyproject.toml | $(BIN)/python
	@echo "Installing ggmcat in $(VENV)"
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable . "typer<0.29"
	@$(BIN)/python -m compileall -q catalogue
	@touch $@

$(VENV)/.installed-%: $(VENV)/.installed
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[$*]"
	@touch $@
