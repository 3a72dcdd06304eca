.PHONY: test-browser

# `make test` skips these where there is no Chromium. Here that is a failure.
test-browser: $(VENV)/.test
	REQUIRE_BROWSER=1 $(BIN)/pytest -q tests/page
