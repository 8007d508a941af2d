PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed
FAMILIES ?= .venv/families
IS_RECENT := -c 'import sys; sys.exit(sys.version_info < (3, 11))'
USABLE := $(shell { $(BIN)/python $(IS_RECENT) && $(BIN)/python -c 'import pip'; } 2>/dev/null && echo yes)

.PHONY: env new-venv demo test test-slow test-families lint

env: $(READY)

# A .venv that is missing, broken or from too old a Python is made anew.
new-venv:
	@$(PYTHON) $(IS_RECENT) 2>/dev/null || { \
		echo "cppkit needs Python 3.11 or later. $(PYTHON) is: $$($(PYTHON) --version 2>&1)" >&2; \
		echo "Name another, as in: make $(MAKECMDGOALS) PYTHON=python3.12" >&2; exit 1; }
	$(PYTHON) -m venv --clear .venv

$(READY): pyproject.toml constraints.txt $(if $(USABLE),,new-venv)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

# The first run leaves out the training, so that there is a report to read meanwhile.
demo: $(READY)
	$(BIN)/cppkit run examples/quickstart/pipeline.yaml --set planners.fine-tuned=null \
		--set output=examples/quickstart/runs/first-look
	$(BIN)/cppkit run examples/quickstart/pipeline.yaml

test: $(READY)
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m "not slow"

# Browsers, training, real pretrained models, and installs into new environments.
test-slow: $(READY)
	$(BIN)/pytest -m slow

# torchvision needs a build of torch of its own (5.5 GB). The other packages are read from .venv.
$(FAMILIES)/.installed: $(READY) Makefile
	$(BIN)/python -m venv --without-pip $(FAMILIES)
	$(BIN)/python -c 'import site; print(f"import site; site.addsitedir({site.getsitepackages()[0]!r})")' \
		> "$$(echo $(FAMILIES)/lib/python*/site-packages)/main.pth"
	$(FAMILIES)/bin/python -m pip install --quiet --no-compile torch==2.14.1 torchvision==0.29.1 'trl==1.20.*' 'bitsandbytes==0.51.*'
	touch $@

# Qwen-VL, InternVL, LLaVA-OneVision, Gemma, 4 bits and TRL: what `make test` skips.
test-families: $(FAMILIES)/.installed
	$(FAMILIES)/bin/python -c 'import bitsandbytes, torchvision, trl'
	$(FAMILIES)/bin/python -m pytest --numprocesses 2 tests/plugins/planners/vlm/test_families.py tests/export/test_trl.py

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
