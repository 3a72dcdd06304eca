# The Phoenix server pins many packages, so the trace stores get an environment of their own.
PLATFORMS_VENV := .venv-platforms

.PHONY: test-platforms

# Phoenix 20.26 fails to import with OpenTelemetry's SDK 1.46.
$(PLATFORMS_VENV)/.ready: $(VENV)/.uv make/platforms.mk
	$(NEW_VENV)
	$(INSTALL) --editable ".[phoenix,langfuse,langsmith]" \
		arize-phoenix==20.26.1 "opentelemetry-sdk<1.46" mypy pytest types-PyYAML
	touch $@

# Phoenix's gRPC port listens on every interface, so the tests get a network that has only loopback.
test-platforms: $(PLATFORMS_VENV)/.ready
	unshare --map-root-user --net sh -c \
		'ip link set lo up && PLATFORMS_ISOLATED=1 $(PLATFORMS_VENV)/bin/pytest -q tests/platforms'
	$(PLATFORMS_VENV)/bin/mypy --cache-dir $(PLATFORMS_VENV)/mypy --follow-imports silent src/groundtrace/platforms
