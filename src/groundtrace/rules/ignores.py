"""The user's say over a finding: its severity, or that it is not wanted."""

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase

from msgspec.structs import replace

from groundtrace.config import Settings
from groundtrace.config.dimensions import dimension_name
from groundtrace.config.settings import Ignore
from groundtrace.findings import Finding


def apply_settings(
    finding: Finding, settings: Settings, dimensions: Mapping[str, str], used: set[int]
) -> Finding | None:
    """The finding with the user's severity, or None if it is not wanted. `used` gains each ignore that matches."""
    severity = settings.rules.get(finding.rule)
    matching = [place for place, ignore in enumerate(settings.ignore) if is_ignored(finding, ignore, dimensions)]
    used.update(matching)
    if severity == "off" or matching:
        return None
    return replace(finding, severity=severity) if severity else finding


def is_ignored(finding: Finding, ignore: Ignore, dimensions: Mapping[str, str]) -> bool:
    tools = [finding.details.get("tool"), finding.source.tool if finding.source else None]
    return (
        ignore.rule in (None, finding.rule)
        and (not ignore.tool or any(_fits(tool, ignore.tool) for tool in tools))
        and (not ignore.field or _fits(finding.details.get("field"), ignore.field))
        and (not ignore.pattern or bool(re.search(ignore.pattern, finding.text)))
        and all(_fits(dimensions.get(dimension_name(name)), wanted) for name, wanted in ignore.dimensions.items())
    )


def _fits(value: str | None, wildcard: str) -> bool:
    return bool(value and fnmatchcase(value, wildcard))
