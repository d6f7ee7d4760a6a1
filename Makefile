PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/installed

.PHONY: demo test test-long lint install rehearse test-newest test-lowest compile-tpu compile-gpu count-kernels test-install

demo: $(INSTALLED)
	$(BIN)/l3 infer --model=edits examples/people.csv
	$(BIN)/l3 infer --model=strings examples/word_pairs.csv
	$(BIN)/l3 infer --model=shapes examples/shapes/example_*.png \
	  --query=examples/shapes/query_1.png --query=examples/shapes/query_2.png
	$(BIN)/l3 infer --model=navigation examples/map.txt --description="reach the cell above the star"
	$(BIN)/latent-tree parse "[MAX 1 [MIN 2 3 ] 9 ]"

test: $(INSTALLED)
	$(BIN)/python -m pytest --numprocesses=2 --dist=loadfile -m 'not slow and not long'

test-long: $(INSTALLED)
	$(BIN)/python -m pytest --numprocesses=2 --dist=loadfile -m long

rehearse: $(INSTALLED)
	$(BIN)/python -m pytest --numprocesses=2 -m slow -rP --show-capture=stdout

# The pins are the oldest JAX that we support. The newest needs a newer Python.
test-newest: PYTHON = python3.13
test-newest:
	$(PYTHON) -m venv $(VENV)-newest
	$(VENV)-newest/bin/python -m pip install --quiet --upgrade --upgrade-strategy=eager -e '.[dev]'
	$(VENV)-newest/bin/python -m pytest --numprocesses=2 --dist=loadfile

# Each lower bound of pyproject.toml becomes a pin.
test-lowest:
	$(PYTHON) -m venv $(VENV)-lowest
	sed -nE 's/^ +"([A-Za-z0-9_-]+)(\[.*\])?>=([0-9.]+).*/\1==\3/p' pyproject.toml > $(VENV)-lowest/pins.txt
	$(VENV)-lowest/bin/python -m pip install --quiet -c $(VENV)-lowest/pins.txt -e '.[dev]'
	$(VENV)-lowest/bin/python -m pytest --numprocesses=2 --dist=loadfile

PYTHONS ?= python3.11 python3.13
test-install:
	tests/install.sh $(PYTHONS)

PRECISION ?= default
# libtpu takes 700 MB, so it has an environment of its own. These variables keep it off the network.
compile-tpu:
	$(PYTHON) -m venv $(VENV)-tpu
	$(VENV)-tpu/bin/python -m pip install --quiet -c requirements.txt -e '.[tpu]'
	JAX_PLATFORMS=cpu TPU_SKIP_MDS_QUERY=1 ENABLE_RUNTIME_UPTIME_TELEMETRY=0 TPU_WORKER_ID=0 \
	  TPU_ACCELERATOR_TYPE=v5litepod-16 TPU_WORKER_HOSTNAMES=localhost \
	  $(VENV)-tpu/bin/python -m tests.launch.faults.compiling tpu $(TASKS) --precision=$(PRECISION)

$(VENV)-gpu/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv $(VENV)-gpu
	$(VENV)-gpu/bin/python -m pip install --quiet -c requirements.txt -e '.[cuda]'
	touch $@

ROUNDS ?= 26
count-kernels: $(VENV)-gpu/installed
	JAX_PLATFORMS=cpu $(VENV)-gpu/bin/python -m tests.launch.faults.kernels $(TASKS) \
	  --precision=$(PRECISION) --rounds=$(ROUNDS)

compile-gpu: $(VENV)-gpu/installed
	JAX_PLATFORMS=cpu \
	  $(VENV)-gpu/bin/python -m tests.launch.faults.compiling gpu $(TASKS) --precision=$(PRECISION)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

install: $(INSTALLED)

$(INSTALLED): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=python3.12 ...")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements.txt -e .
	touch $@
