PYTHON ?= python3
BIN := .venv/bin
NODE_BIN := .ci/node_modules/.bin
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu
INSTALL := $(BIN)/python -m pip install
UV := .venvs/uv/bin/uv
export UV_PYTHON_DOWNLOADS := never
# Container images often set it, and then each Python that a test starts compiles torch anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-all quick test-lowest test-newest lint bench

run: .venv/installed
	$(BIN)/headscope $(ARGS)

test: .venv/installed-dev
	node --test tests/web/*.test.mjs
	$(BIN)/pytest -m 'not slow' --numprocesses=2 --dist=worksteal $(ARGS)

# Also the tests of large downloads and of other environments.
test-all: .venv/installed-dev
	node --test tests/web/*.test.mjs
	$(BIN)/pytest --numprocesses=2 --dist=worksteal $(ARGS)

# The model and its pictures, mostly on tiny weights.
SLOWER := model/training model/loading model/capture viz/test_attention.py viz/test_captions.py \
	viz/test_cli.py viz/test_export.py viz/test_folder_names.py viz/test_random_walk.py \
	viz/test_pictures.py viz/test_placing.py viz/test_parts.py viz/test_points.py viz/test_flow.py
quick: .venv/installed-dev
	node --test tests/web/*.test.mjs
	$(BIN)/pytest tests/test_private_calls.py tests/model tests/viz -m 'not download and not slow' \
		-k 'not every_picture' --numprocesses=2 --dist=worksteal $(SLOWER:%=--ignore=tests/%) $(ARGS)

test-lowest test-newest: test-%: .venvs/%/installed
	.venvs/$*/bin/python -m pytest --numprocesses=2 --dist=worksteal $(ARGS)

lint: .venv/installed-dev .ci/node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	# mypy and import-linter read the package as a wheel lays it out.
	rm -rf .ci/tree/* && mkdir -p .ci/tree/headscope
	ln -s $(abspath $(wildcard headscope/*.py) headscope/homework headscope/marking model viz) .ci/tree/headscope
	ln -s $(abspath app.py benchmarks) .ci/tree
	cd .ci/tree && $(abspath $(BIN))/mypy --config-file ../../pyproject.toml
	cd .ci/tree && $(abspath $(BIN))/lint-imports ../../pyproject.toml --no-cache --no-logo
	$(NODE_BIN)/biome ci --error-on-warnings --config-path=.ci viz tests/web
	$(NODE_BIN)/tsc --checkJs --project .ci

bench: .venv/installed-bench benchmarks/node_modules
	$(BIN)/python -m benchmarks $(ARGS)

.venv/installed-bench: .venv/installed-dev
	$(INSTALL) -e '.[dev,bench]'
	touch $@

benchmarks/node_modules: benchmarks/package.json
	npm install --prefix benchmarks --no-package-lock --ignore-scripts --no-audit --no-fund
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv

# PyPI's torch for Linux brings gigabytes of CUDA. Without a GPU, look first among the wheels that
# pip's find-links names, then in PyTorch's CPU index.
.venv/torch-sought: | $(BIN)/python
	@[ "$$(uname)" != Linux ] || nvidia-smi >/dev/null 2>&1 \
	  || $(BIN)/python -m pip install torch --no-deps --no-index 2>/dev/null \
	  || $(BIN)/python -m pip install torch --no-deps --retries 0 --timeout 10 -i $(TORCH_INDEX) \
	  || echo "No CPU build of torch was found, so the larger CUDA build follows."
	touch $@

.venv/installed: pyproject.toml | .venv/torch-sought
	$(INSTALL) -e .
	touch $@

.venv/installed-dev: pyproject.toml | .venv/torch-sought
	$(INSTALL) -e '.[dev]'
	touch .venv/installed $@

$(UV):
	$(PYTHON) -m venv .venvs/uv
	.venvs/uv/bin/python -m pip install uv

# Every dependency at its floor. A later transformers would refuse that torch.
.venvs/lowest/installed: pyproject.toml | $(UV)
	$(UV) venv --clear --python 3.11 $(@D)
	$(UV) pip compile pyproject.toml --python $(@D) --resolution lowest --no-deps -qo $(@D)/floors
	$(UV) pip install --python $(@D) --constraints $(@D)/floors -e '.[dev]' transformers==5.0.0
	touch $@

.venvs/python:
	micromamba create --yes --quiet --prefix $(abspath $@) --channel conda-forge python

# Delete .venvs to take up later releases.
.venvs/newest/installed: pyproject.toml | $(UV) .venvs/python
	$(UV) venv --clear --python .venvs/python/bin/python $(@D)
	$(UV) pip install --python $(@D) -e '.[dev]'
	touch $@

.ci/node_modules: .ci/package-lock.json
	npm ci --prefix .ci --no-audit --no-fund
	touch $@
