import os

import pytest

from tests.integrations.provider import Provider

for name, value in {
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "LANGSMITH_TRACING": "false",
    "FASTMCP_CHECK_FOR_UPDATES": "off",
    "PYDANTIC_AI_NO_BANNER": "1",
}.items():
    os.environ[name] = value


@pytest.fixture
def provider(monkeypatch):
    # ADK's client takes its key from nowhere else.
    monkeypatch.setenv("GOOGLE_API_KEY", "unused")
    with Provider() as server:
        yield server
