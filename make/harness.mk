.PHONY: test-probe probe-smollm2 benchmark-keys

test-probe: $(VENV)/.llama
	$(WITH_LLAMA) $(BIN)/pytest -q tests/harness/test_probe_command.py -k llama_cpp

# The run that docs/probe.md shows.
probe-smollm2: $(VENV)/.llama
	$(WITH_LLAMA) sh -c 'exec $(BIN)/groundtrace harness probe --model smollm2 --url $$LLAMA_URL \
		--depths 250,1000 --trials 3 --max-tokens 64 --concurrency 1 --yes'

benchmark-keys: $(VENV)/.core
	$(BIN)/python benchmarks/keys.py
