"""The user's say over a finding: its severity, or that it is not wanted."""

import re
from fnmatch import fnmatchcase

from msgspec.structs import replace

from groundtrace.config import Settings
from groundtrace.config.settings import Ignore
from groundtrace.findings import Finding


def apply_settings(finding: Finding, settings: Settings) -> Finding | None:
    """The finding with the user's severity, or None if the user does not want it."""
    severity = settings.rules.get(finding.rule)
    if severity == "off" or any(_ignores(ignore, finding) for ignore in settings.ignore):
        return None
    return replace(finding, severity=severity) if severity else finding


def _ignores(ignore: Ignore, finding: Finding) -> bool:
    tools = [finding.details.get("tool"), finding.source.tool if finding.source else None]
    field = finding.details.get("field")
    return (
        ignore.rule in (None, finding.rule)
        and (not ignore.tool or any(tool and fnmatchcase(tool, ignore.tool) for tool in tools))
        and (not ignore.field or bool(field and fnmatchcase(field, ignore.field)))
        and (not ignore.pattern or bool(re.search(ignore.pattern, finding.text)))
    )
