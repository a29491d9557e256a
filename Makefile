PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test

demo: .venv/installed
	$(BIN)/nlpfcis annotate assets/sample-paper.tsv assets/abstracts -o out/demo
	$(BIN)/python scripts/show_findings.py out/demo/sample-paper.tsv
	$(BIN)/nlpfcis report out/demo -o out/report.html --title "Five abstracts"

test: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses 2 --dist worksteal

.venv/installed: setup.cfg constraints.txt
	test -d .venv || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
