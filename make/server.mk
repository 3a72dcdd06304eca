.PHONY: test-browser bench-server screenshot

# `make test` skips these where there is no Chromium. Here that is a failure.
test-browser: $(VENV)/.test
	REQUIRE_BROWSER=1 $(BIN)/pytest -q tests/page tests/server/test_live_page.py

bench-server: $(VENV)/.test
	$(BIN)/python -m benchmarks.serving $(BENCH_CORPUS) $(BENCH_OPTIONS)

screenshot: $(VENV)/.test
	$(BIN)/python -m scripts.screenshot
