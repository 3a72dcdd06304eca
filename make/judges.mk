.PHONY: llama-server test-llama

PORT ?= 8080
# Runs the command that follows it against a real llama.cpp server, whose address is in LLAMA_URL.
WITH_LLAMA = $(BIN)/python scripts/llama_server.py --

$(VENV)/.llama: $(VENV)/.test
	$(BIN)/pip install --quiet --editable ".[llama]"
	touch $@

llama-server: $(VENV)/.llama
	$(BIN)/python scripts/llama_server.py --port $(PORT)

test-llama: $(VENV)/.llama
	$(WITH_LLAMA) $(BIN)/pytest -q tests/judges/test_llama_cpp.py
