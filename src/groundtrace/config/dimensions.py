"""Dimensions say whose conversation this is. This finds them among the log's own keys."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

DimensionSettings = tuple[str, ...] | dict[str, str | tuple[str, ...]]

# The first key that the log has wins, so what a user wrote comes before what an SDK fills in.
USUAL_KEYS = {
    "agent": ("agent", "agent_name", "gen_ai.agent.name", "lc_agent_name", "agent_id", "service.name"),
    "version": (
        "version",
        "agent_version",
        "gen_ai.agent.version",
        "prompt_version",
        "langfuse.version",
        "release",
        "langfuse.release",
        "app_version",
        "service.version",
        "revision_id",
    ),
    "environment": (
        "environment",
        "env",
        "deployment.environment.name",
        "deployment.environment",
        "langfuse.environment",
    ),
    "tenant": ("tenant", "tenant_id", "tenant_name"),
}
# Findings are grouped and filtered by these too, under the same option.
RESERVED_NAMES = ("rule", "severity", "tool", "model", "key", "conversation")

_NAME = re.compile(r"[^\W\d][\w.-]*")
# Where instrumentations put the user's own metadata.
_METADATA_PREFIX = re.compile(r"^(?:(?:[\w.]+\.)?metadata|traceloop\.association\.properties)\.")
# What OpenTelemetry calls a service that was given no name.
_UNNAMED_SERVICE = "unknown_service"


def dimension_name(written: str) -> str:
    """The name as reports have it. Raises `ValueError` if it cannot be one."""
    name = written.strip().lower()
    if not _NAME.fullmatch(name):
        raise ValueError(f"{written!r} cannot name a dimension; start with a letter, then use letters, digits, _ . -")
    if name in RESERVED_NAMES:
        raise ValueError(f"{name!r} cannot name a dimension, as results already have a {name}; choose another name")
    return name


def dimension_keys(named: DimensionSettings) -> dict[str, tuple[str, ...]]:
    """Each dimension with the keys that may hold it. Keys that the settings name replace the usual ones."""
    if not isinstance(named, Mapping):
        named = {key: USUAL_KEYS.get(key.strip().lower(), key) for key in named}
    return USUAL_KEYS | {
        dimension_name(name): (keys,) if isinstance(keys, str) else tuple(keys) for name, keys in named.items()
    }


def given_dimensions(given: Mapping[str, object] | None) -> dict[str, str]:
    return {dimension_name(name): str(value) for name, value in (given or {}).items() if value not in (None, "")}


def find_dimensions(metadata: Mapping[str, str], keys: Mapping[str, Iterable[str]]) -> dict[str, str]:
    if not metadata:
        return {}
    values: dict[str, str] = {}
    for key, value in metadata.items():
        if value.strip() and not value.startswith(_UNNAMED_SERVICE):
            values.setdefault(_plain(key), value.strip())
    found = {name: next(filter(None, map(values.get, map(_plain, each))), None) for name, each in keys.items()}
    return {name: value for name, value in found.items() if value}


@lru_cache(maxsize=4096)
def _plain(key: str) -> str:
    """The same for `tenant_id`, `tenantId`, `tenant.id` and `metadata.tenant_id`."""
    return "".join(filter(str.isalnum, _METADATA_PREFIX.sub("", key.lower())))
