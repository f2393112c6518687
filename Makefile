# `make run` is all that a fresh clone needs. docs/install.md describes the targets.

BIN := .venv/bin
PAGE := server/pagewalk/assets/web/index.html
NODE_MODULES := web/node_modules/.package-lock.json
WIRE := web/src/wire/generated.ts
PAGE_SOURCES := $(shell find web/src web/public 2>/dev/null) $(wildcard web/*.html web/*.json web/*.ts)
PIP_INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c requirements.lock
NPM_RUN := npm --prefix web run --silent
PYTEST := $(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile

.PHONY: run build test test-long lint wheel lock clean
.PHONY: prerequisites programs test-programs test-packages kernel kernels assets
.DELETE_ON_ERROR:
.NOTPARALLEL:

run: build
	@exec $(BIN)/pagewalk serve $(ARGS)

build: programs assets

# The tests start hundreds of Pythons, which PYTHONDONTWRITEBYTECODE would have compile anew.
test: test-programs test-packages lint
	$(MAKE) --no-print-directory -C guest test
	$(BIN)/python -m compileall -q server
	$(PYTEST) $(PYTEST_ARGS)
	$(NPM_RUN) test
	$(NPM_RUN) test:browser

test-long: test
	$(MAKE) --no-print-directory -C guest lint ANALYSIS=deep
	PAGEWALK_STRESS=20 $(MAKE) --no-print-directory -C guest test
	$(PYTEST) -m long
	$(NPM_RUN) test:browser:long

lint: assets .venv/test.stamp
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(MAKE) --no-print-directory -C guest lint
	$(NPM_RUN) lint
	$(NPM_RUN) typecheck

wheel: assets
	$(BIN)/hatchling build --target wheel

lock: .venv/test.stamp
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.lock

clean:
	rm -rf build dist server/pagewalk/assets server/pagewalk/wire/generated.py $(WIRE)

prerequisites:
	@sh tools/prerequisites.sh >/dev/null

programs: | .venv/pyvenv.cfg
	@$(BIN)/python tools/install_programs.py run

test-programs: | .venv/pyvenv.cfg
	@$(BIN)/python tools/install_programs.py test

# Each installer keeps only one CPU busy.
test-packages: | .venv/pyvenv.cfg
	@$(MAKE) -s $(NODE_MODULES) & $(MAKE) -s .venv/build.stamp .venv/test.stamp; \
		status=$$?; wait $$! && exit $$status

assets: kernels $(PAGE)

# Its build knows what is up to date, and generates the wire format for all three languages.
kernels: .venv/build.stamp
	@$(MAKE) --no-print-directory -C guest

# After an edit to guest/vms: without the kernels for OSv, which take longer.
kernel: .venv/build.stamp
	@$(MAKE) --no-print-directory -C guest bare

$(WIRE): kernels ;

$(PAGE): $(NODE_MODULES) $(WIRE) $(PAGE_SOURCES)
	$(NPM_RUN) build

$(NODE_MODULES): web/package-lock.json | prerequisites
	npm --prefix web ci --no-audit --no-fund

.venv/pyvenv.cfg: | prerequisites
	"$$(sh tools/prerequisites.sh)" -m venv .venv

.venv/%.stamp: pyproject.toml requirements.lock | .venv/pyvenv.cfg
	@echo "Installing the Python packages to $* pagewalk"
	@$(PIP_INSTALL) --editable '.[$*]'
	@touch $@
