"""What a log says about a conversation, as flat labels: never its content, and never a credential."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from groundtrace.formats.shapes import Fields, unpacked

MAX_KEYS = 128
MAX_CHARACTERS = 200
"""Of a key and of a value. A longer value is text, not a label."""

# Kept whatever else is left out.
_IDENTITY = re.compile(r"session|conversation|thread|agent|service\.name|version|release|environment|tenant", re.I)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_CONTENT_WORDS = frozenset(
    (
        *("input", "inputs", "output", "outputs", "prompt", "prompts", "completion", "message", "messages", "content"),
        *("text", "query", "question", "answer", "response", "result", "args", "arguments", "instructions", "body"),
        *("document", "documents", "description", "parameters", "schema", "statement", "exception", "events", "msg"),
        *("thought", "thinking", "reasoning", "summary", "history", "context", "request", "reply"),
    )
)
_NAMING_WORDS = frozenset(("id", "name", "version", "model", "variant", "label", "type"))
_SECRET = re.compile(r"secret|passw|authori[sz]ation|cookie|credential|(?:api|access|private)[-_. ]?key|token$", re.I)
# These describe one step, and not the conversation.
_OF_A_STEP = re.compile(
    r"(?:gen_ai\.(?:tool|usage|operation)|llm\.(?:token_count|usage|cost)|tool|tool_call|retrieval|embedding)\."
    r"|openinference\.span\.kind|.*\.\d+(?:\.|$)"
)
_CONTAINERS = ("metadata", "attributes", "resourceAttributes")
_DOCUMENT_LABELS = {
    **{name: name for name in ("agent", "version", "release", "environment", "tenant", "tags")},
    **{f"{name}id": f"{name}_id" for name in ("conversation", "session", "thread", "user", "tenant")},
    "agentname": "agent_name",
    "appname": "app_name",
}
_DEPTH = 4


def flat_metadata(*sources: Any) -> dict[str, str]:
    """Nested keys are dotted, and those of an object called `metadata` stand bare. The first source wins."""
    found: dict[str, str] = {}
    for source in sources:
        for key, value in _labels("", unpacked(source), _DEPTH):
            found.setdefault(key, value)
    if len(found) <= MAX_KEYS:
        return found
    return {key: found[key] for key in sorted(found, key=lambda key: not _IDENTITY.search(key))[:MAX_KEYS]}


def document_metadata(*documents: Fields) -> dict[str, str]:
    """Each document's `metadata`, and the few labels that loggers write beside the messages."""
    sources = [document["metadata"] for document in documents if "metadata" in document]
    for document in documents:
        if names := document.keys() & _DOCUMENT_LABELS.keys():
            sources.append({_DOCUMENT_LABELS[name]: document[name] for name in sorted(names)})
    return flat_metadata(*sources) if sources else {}


def _labels(prefix: str, source: Any, depth: int) -> Iterator[tuple[str, str]]:
    if not isinstance(source, Mapping) or not depth:
        return
    for name, value in source.items():
        key = f"{prefix}{name}"
        if key in _CONTAINERS:
            yield from _labels("", unpacked(value), depth - 1)
        elif isinstance(value, Mapping):
            if _is_label_key(key) or name == "prompt":
                yield from _labels(f"{key}.", value, depth - 1)
        elif len(key) <= MAX_CHARACTERS and _is_label_key(key) and (text := _as_label(value)):
            yield key, text


@lru_cache(maxsize=4096)
def _is_label_key(key: str) -> bool:
    words = [word.lower() for word in _WORD.findall(key)]
    if _OF_A_STEP.match(key) or _SECRET.search(key):
        return False
    return _CONTENT_WORDS.isdisjoint(words) or words[-1] in _NAMING_WORDS


def _as_label(value: Any) -> str | None:
    if isinstance(value, list | tuple) and all(isinstance(item, str) for item in value):
        value = ",".join(value)
    elif isinstance(value, bool):
        value = str(value).lower()
    elif isinstance(value, float) or (isinstance(value, int) and value.bit_length() <= 128) or hasattr(value, "urn"):
        value = str(value)
    if not isinstance(value, str) or len(value) > MAX_CHARACTERS:
        return None
    text = value.strip()
    return None if "\n" in text or text.startswith(("{", "[")) else text
