# Each target sets up what it needs in .venv.
PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: serve build test test-clients test-hosts test-lowest test-windows lint benchmark

serve: $(INSTALLED)
	$(BIN)/mkdocs serve

build: $(INSTALLED)
	$(BIN)/mkdocs build --strict

test: $(INSTALLED) tests/node/node_modules
	$(BIN)/pytest --numprocesses auto --dist worksteal

# The real agents, in a network namespace that has only loopback. Linux only.
test-clients: $(INSTALLED) tests/clients/node_modules
	unshare --map-root-user --net sh -c 'ip link set lo up && $(BIN)/pytest tests/clients $(ARGS)'

# These two need other versions than constraints.txt pins, so each makes an environment afresh.
test-hosts:
	$(PYTHON) -m venv --clear .venv/hosts
	.venv/hosts/bin/pip install --quiet --editable . 'mkdocs-techdocs-core>=1.7' properdocs hypothesis pytest
	.venv/hosts/bin/pytest tests/hosts

test-lowest:
	$(PYTHON) -m venv --clear .venv/lowest
	.venv/lowest/bin/pip install --quiet hypothesis pytest uv
	.venv/lowest/bin/uv pip install --quiet --python .venv/lowest --resolution lowest-direct --upgrade --editable .
	.venv/lowest/bin/mkdocs build --strict --site-dir .venv/lowest/site
	.venv/lowest/bin/pytest tests/pages/test_markup.py tests/pages/test_external_plugins.py \
	  tests/reading/test_saved_files.py tests/shipping/test_downloads.py tests/sources/test_path_patterns.py \
	  tests/building/test_serve.py::test_edited_added_half_typed_and_deleted_skills_show

# Windows' Python under Wine. Linux on x86-64 only.
test-windows: $(INSTALLED)
	tests/windows.sh $(ARGS)

lint: $(INSTALLED) tests/node/node_modules
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python tests/lint_scripts.py

benchmark: $(INSTALLED)
	$(BIN)/python -m benchmarks $(ARGS)

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

# Without npm, the checks that need these programs skip.
tests/node/node_modules: tests/node/package.json
	if command -v npm >/dev/null; then npm install --prefix tests/node --no-package-lock --no-audit --no-fund && touch $@; fi

tests/clients/node_modules: tests/clients/package.json
	npm install --prefix tests/clients --no-package-lock --no-audit --no-fund
	touch $@
