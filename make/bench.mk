# Without a corpus the benchmark writes a synthetic one.
BENCH_CORPUS ?= $(wildcard ../shared/corpus/traffic.jsonl)
PEERS_VENV := .venv-peers

.PHONY: bench bench-docs

$(PEERS_VENV)/.ready: make/bench.mk
	$(PYTHON) -m venv $(PEERS_VENV)
	$(PEERS_VENV)/bin/pip install --quiet agentguard-eval==0.3.2 corroborate==0.1.0
	touch $@

bench: $(VENV)/.core $(PEERS_VENV)/.ready
	$(BIN)/python -m compileall -q src
	$(BIN)/python benchmarks/speed.py $(BENCH_CORPUS) --peers $(PEERS_VENV)/bin/python $(BENCH_OPTIONS)

bench-docs: BENCH_OPTIONS += --update docs/performance.md
bench-docs: bench
