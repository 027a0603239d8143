PYTHON ?= python3
ORACLE_PYTHON ?= python3.11
PEER_PYTHON ?= python3.12
BIN := .venv/bin
ORACLE := .venv-oracle

.PHONY: demo test slow-test lint oracle installs benchmark constraints clean

demo: .venv/.installed
	$(BIN)/radpipe demo -o radpipe-demo

test: .venv/.dev-installed
	$(BIN)/pytest

slow-test: .venv/.dev-installed
	$(BIN)/pytest -m slow

lint: .venv/.dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# These two build the real pyradiomics and pymrmr, which need Python 3.11 and a C++ compiler.
oracle: .venv/.dev-installed $(ORACLE)/.installed
	$(BIN)/pytest -m oracle

installs: .venv/.dev-installed
	for version in 3.11 3.12 3.13; do for source in wheel git; do \
		.ci/install python$$version $$source || exit; done; done
	.ci/install python3.11 lowest

benchmark: .venv/.dev-installed $(ORACLE)/.installed .venv-peer/.installed
	$(BIN)/python -m benchmarks $(ONLY)

constraints: .venv/.dev-installed
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet -o constraints.txt

clean:
	rm -rf .venv $(ORACLE) .venv-peer build radpipe-demo

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -e .
	touch $@

.venv/.dev-installed: .venv/.installed
	$(BIN)/pip install --quiet -c constraints.txt -e '.[dev]'
	touch $@

# The reference runs on NumPy 1.26. A second build, on our NumPy, tests the optional engines.
$(ORACLE)/.installed: tests/oracles/requirements.txt .venv/.dev-installed
	$(ORACLE_PYTHON) -m venv $(ORACLE)
	$(ORACLE)/bin/pip install --quiet -c $< numpy setuptools wheel cython
	$(ORACLE)/bin/pip install --quiet --no-build-isolation -r $<
	$(BIN)/pip install --quiet -c $< setuptools wheel cython
	$(BIN)/pip install --quiet -c $< --no-build-isolation --no-deps --no-cache-dir --upgrade \
		--target $(ORACLE)/engines pyradiomics pymrmr pykwalify ruamel.yaml six
	touch $@

# pictologics, for the benchmarks only. Its first import compiles for minutes.
.venv-peer/.installed:
	$(PEER_PYTHON) -m venv .venv-peer
	.venv-peer/bin/pip install --quiet pictologics==0.9.0
	touch $@
