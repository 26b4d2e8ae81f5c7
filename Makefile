# `make help` lists the targets, and docs/running.md explains them.

PYTHON = python3
JOBS = 2
SEED = 2
PY =

# PY is the Python that runs everything. Unless it is given, or a conda environment made from
# environment.yml is active, it is that of .venv, where each target installs the extra it needs.
ifneq ($(and $(CONDA_PREFIX),$(wildcard $(CONDA_PREFIX)/conda-meta/nbval-*.json),\
             $(wildcard $(CONDA_PREFIX)/lib/python*/site-packages/marginal_im-*)),)
PY = $(CONDA_PREFIX)/bin/python
endif
ifeq ($(PY),)
PY = .venv/bin/python
extra = .venv/has-$(1)
endif

PYTEST = -m pytest -q -n $(JOBS) --dist loadfile
# Everything but a reader's own files.
CODE = benchmarks docs imlib tests tools $$($(PY) -m tools.contents)

# The cores go to whole test files.
test test-oldest test-newest: export OMP_NUM_THREADS = 1
test test-oldest test-newest: export OPENBLAS_NUM_THREADS = 1

.DEFAULT_GOAL = all
.PHONY: all test lint rerun reseed lab site test-site bench test-oldest test-newest pins clean help
.NOTPARALLEL:

all: $(call extra,notebooks) ## (the default) run the notebooks that are out of date; write figures/
	@$(PY) tools/notebooks.py build -j $(JOBS)

test: lint ## ruff, mypy, pytest, the doctests, and the notebooks against what is committed
	$(PY) $(PYTEST) -p tools.strict_nbval -o testpaths="notebooks tests imlib README.md docs"

lint: $(call extra,test) ## ruff and mypy alone
	$(PY) -m ruff check $(CODE)
	$(PY) -m ruff format --check $(CODE)
	$(PY) -m mypy

rerun: $(call extra,notebooks) ## NOTEBOOK=name PARAMS="seed=2 ...": run it into build/rerun/
	@test -n "$(NOTEBOOK)" || { echo 'Usage: make rerun NOTEBOOK=7_gamma_mean PARAMS="seed=2"'; exit 2; }
	@$(PY) tools/notebooks.py rerun $(NOTEBOOK) -j $(JOBS) -p $(PARAMS)

reseed: $(call extra,notebooks) ## SEED=2: run every notebook under another seed, into build/seed-2/
	@$(PY) tools/notebooks.py reseed $(SEED) -j $(JOBS)

lab: $(call extra,lab) ## open JupyterLab on the start page
	@mkdir -p my_notebooks
	$(PY) -m jupyterlab --LabApp.default_url=/lab/tree/notebooks/start_here.ipynb \
		--ContentsManager.pre_save_hook=tools.lab.before_saving $(LAB_OPTIONS)

site: $(call extra,site) ## build the read-along site: build/site/index.html
	@$(PY) -m tools.site.frames $(JOBS)
	@rm -rf build/site
	$(PY) -m sphinx -q -E -W --keep-going -c docs -d build/doctrees . build/site
	@echo "Open build/site/index.html"

test-site: $(call extra,test-site) site ## try every page of the site in Chromium, with no network
	$(PY) -m pytest -q -n $(JOBS) tests/site/test_*.py

bench: $(call extra,bench) $(call extra,notebooks) ## time imlib beside its peers
	$(PY) -m benchmarks

test-oldest: ## pytest and the doctests on the oldest versions that pyproject.toml allows
test-newest: ## the same on the newest releases
test-oldest test-newest: test-%: build/%.txt
	$(PYTHON) -m venv --clear build/$@
	build/$@/bin/python -m pip install -q -c $< -e ".[test]"
	build/$@/bin/python $(PYTEST)

# Matplotlib 3.9 calls names that pyparsing has since deprecated, and warnings are errors.
build/oldest.txt: pyproject.toml Makefile
	@mkdir -p build
	sed '/^\[tool/q' $< | grep -oE '[a-z-]+>=[0-9.]+' | sed 's/>=/==/' > $@
	echo 'pyparsing<3.3' >> $@

build/newest.txt:
	@mkdir -p build
	touch $@

pins: $(call extra,pins) ## move constraints.txt to the newest releases
	$(PY) -m uv pip compile pyproject.toml -q -o constraints.txt --upgrade --all-extras --universal \
		--python-version 3.11 --fork-strategy fewest --no-annotate --custom-compile-command "make pins"

clean: ## remove build/ and with it the stamps, so that `make` recomputes everything
	rm -rf build

help: ## this list
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "make %-12s %s\n", $$1, $$2}' Makefile

.venv/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv || { rm -f $@; exit 1; }

# pip compiles the bytecode, and the import builds Matplotlib's font cache before any notebook runs.
.venv/has-%: .venv/pyvenv.cfg pyproject.toml constraints.txt
	.venv/bin/python -m pip install -q --disable-pip-version-check -c constraints.txt -e ".[$*]"
	@.venv/bin/python -c "import matplotlib.pyplot"
	@touch $@
