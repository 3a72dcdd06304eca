.PHONY: llama-server test-llama test-local-judge bench-judge

PORT ?= 8080
LABELLED_SETS ?= ../shared/corpus
# The release that the published figures were measured with.
TORCH ?= torch==2.13.0
# Runs the command that follows it against a real llama.cpp server, whose address is in LLAMA_URL.
WITH_LLAMA = $(BIN)/python scripts/llama_server.py --threads 2 --

$(VENV)/.llama: $(VENV)/.test
	$(BIN)/pip install --quiet --editable ".[llama]"
	touch $@

$(VENV)/.local: $(VENV)/.test
	$(BIN)/pip install --quiet "$(TORCH)"
	$(BIN)/pip install --quiet --editable ".[local]"
	touch $@

test-local-judge: $(VENV)/.local
	DOWNLOAD_MODELS=1 $(BIN)/pytest -q tests/judges/test_local_judge.py tests/judges/test_parts.py

bench-judge: $(VENV)/.local
	$(BIN)/python benchmarks/judge.py compare $(LABELLED_SETS) prose real dialogues

llama-server: $(VENV)/.llama
	$(BIN)/python scripts/llama_server.py --port $(PORT)

test-llama: $(VENV)/.llama
	$(WITH_LLAMA) $(BIN)/pytest -q tests/judges/test_llama_cpp.py tests/evals/test_llama_cpp.py
