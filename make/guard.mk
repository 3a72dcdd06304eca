# The frameworks pin many packages, so they get an environment of their own.
FRAMEWORKS_VENV := .venv-frameworks
GUARD_PEER_VENV := .venv-guard-peer

.PHONY: test-frameworks bench-guard

$(FRAMEWORKS_VENV)/.ready: pyproject.toml
	$(PYTHON) -m venv $(FRAMEWORKS_VENV)
	$(FRAMEWORKS_VENV)/bin/pip install --quiet --no-compile --editable \
		".[openai-agents,langchain,pydantic-ai,adk,strands,fastmcp]" anthropic hypothesis mypy pytest types-PyYAML
	touch $@

# `make test` skips the tests of a framework that is not installed. Here that is a failure.
test-frameworks: $(FRAMEWORKS_VENV)/.ready
	REQUIRE_FRAMEWORKS=1 $(FRAMEWORKS_VENV)/bin/pytest -q tests/integrations tests/tools tests/evals/test_adk.py
	$(FRAMEWORKS_VENV)/bin/mypy --cache-dir $(FRAMEWORKS_VENV)/mypy --follow-imports silent src/groundtrace/integrations

$(GUARD_PEER_VENV)/.ready: pyproject.toml
	$(PYTHON) -m venv $(GUARD_PEER_VENV)
	$(GUARD_PEER_VENV)/bin/pip install --quiet --editable . awesome-agentguard==0.2.0
	touch $@

bench-guard: $(GUARD_PEER_VENV)/.ready
	$(GUARD_PEER_VENV)/bin/python benchmarks/guard.py $(BENCH_CORPUS)
