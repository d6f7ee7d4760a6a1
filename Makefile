PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/installed

.PHONY: demo test lint install

demo: $(INSTALLED)
	$(BIN)/l3 infer --model=strings examples/word_pairs.csv
	$(BIN)/l3 infer --model=shapes examples/shapes/example_*.png \
	  --query=examples/shapes/query_1.png --query=examples/shapes/query_2.png
	$(BIN)/latent-tree parse "[MAX 1 [MIN 2 3 ] 9 ]"

test: $(INSTALLED)
	$(BIN)/python -m pytest --numprocesses=2 --dist=loadfile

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
