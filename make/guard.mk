# The frameworks, LiteLLM and the lowest versions each pin many packages, so each gets an environment of its own.
FRAMEWORKS_VENV := .venv-frameworks
LITELLM_VENV := .venv-litellm
FLOORS_VENV := .venv-floors
GUARD_PEER_VENV := .venv-guard-peer
UV := $(BIN)/uv --quiet
NEW_VENV = $(UV) venv --clear --python $(BIN)/python $(@D)
INSTALL = $(UV) pip install --python $(@D)

.PHONY: test-frameworks test-litellm test-floors bench-guard

$(VENV)/.uv: $(VENV)/.core
	$(BIN)/pip install --quiet uv
	touch $@

$(FRAMEWORKS_VENV)/.ready: $(VENV)/.uv make/guard.mk
	$(NEW_VENV)
	$(INSTALL) --editable ".[openai-agents,langchain,pydantic-ai,adk,strands,fastmcp]" \
		anthropic langchain-google-genai langchain-openai hypothesis mypy pytest types-PyYAML
	touch $@

# `make test` skips the tests of a framework that is not installed. Here that is a failure.
test-frameworks: $(FRAMEWORKS_VENV)/.ready
	REQUIRE_FRAMEWORKS=1 $(FRAMEWORKS_VENV)/bin/pytest -q tests/integrations tests/tools tests/evals/test_adk.py \
		tests/test_public_surface.py \
		tests/formats/test_sdk_parts.py tests/formats/test_live_objects.py
	$(FRAMEWORKS_VENV)/bin/mypy --cache-dir $(FRAMEWORKS_VENV)/mypy --follow-imports silent \
		src/groundtrace/integrations/*.py

$(LITELLM_VENV)/.ready: $(VENV)/.uv make/guard.mk
	$(NEW_VENV)
	$(INSTALL) --editable ".[litellm]" anthropic pytest
	touch $@

test-litellm: $(LITELLM_VENV)/.ready
	REQUIRE_LITELLM=1 $(LITELLM_VENV)/bin/pytest -q tests/integrations/test_litellm.py

# What pyproject.toml names is at its lowest version. All else is at its latest, as for a user who pins nothing more.
$(FLOORS_VENV)/.ready: $(VENV)/.uv make/guard.mk
	$(NEW_VENV)
	$(UV) pip compile --python $(@D) --resolution lowest-direct pyproject.toml \
		--extra llm --extra otlp --extra server --output-file $(@D)/lowest.txt
	$(INSTALL) --compile-bytecode --requirement $(@D)/lowest.txt --editable ".[dev]"
	touch $@

# The core and the server, less the browser and the walk over the latest SDKs' types.
NOT_AT_FLOORS := audit evals harness integrations page platforms server/test_live_page.py formats/test_sdk_parts.py

test-floors: $(FLOORS_VENV)/.ready
	$(FLOORS_VENV)/bin/pytest -q $(addprefix --ignore tests/,$(NOT_AT_FLOORS))

$(GUARD_PEER_VENV)/.ready: pyproject.toml
	$(PYTHON) -m venv $(GUARD_PEER_VENV)
	$(GUARD_PEER_VENV)/bin/pip install --quiet --editable . awesome-agentguard==0.2.0
	touch $@

bench-guard: $(GUARD_PEER_VENV)/.ready
	$(GUARD_PEER_VENV)/bin/python benchmarks/guard.py $(BENCH_CORPUS)
