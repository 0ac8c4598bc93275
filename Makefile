# uv from PATH if there is one, else a copy fetched into .tools/
UV := $(or $(shell command -v uv),.tools/bin/uv)

.PHONY: bench demo test drills lint install

demo: $(UV)
	$(UV) sync --locked --no-dev --inexact
	.venv/bin/secondchair demo

test: install
	$(UV) run --no-sync pytest -n 2 --dist loadfile -m "not slow"

drills: install
	$(UV) run --no-sync pytest -n 2 -m slow

bench: $(UV)
	$(UV) run --locked --group peers python benchmarks/run.py

lint: install
	$(UV) run --no-sync ruff check
	$(UV) run --no-sync ruff format --check
	$(UV) run --no-sync mypy
	$(UV) run --no-sync lint-imports

install: $(UV)
	$(UV) sync --locked --all-extras

.tools/bin/uv:
	python3 -m venv .tools
	.tools/bin/pip install --quiet uv
