"""From what rules found to what is reported: overlaps, ignores, severities, fingerprints and repeats."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from hashlib import blake2b

from msgspec.structs import replace

from groundtrace.config import Settings
from groundtrace.config.settings import Ignore
from groundtrace.conversation import Message
from groundtrace.findings import JUDGES_RULE, Finding, Span, overlap
from groundtrace.values.words import squeeze

# These say the same thing of a value, wherever it stands: nothing gave it.
_ABOUT_A_VALUE = frozenset({"invented_argument", "unsupported_value", "interference_risk", "wrong_arithmetic"})


def is_covered(span: Span | None, taken: Iterable[Span]) -> bool:
    return span is not None and any(overlap(span, other) for other in taken)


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


def digest(*parts: object) -> str:
    return blake2b("\0".join(map(str, parts)).encode("utf-8", "replace"), digest_size=8).hexdigest()


def fold_into(said: str, message: Message) -> str:
    """The digest of what the user and the agent have said, with one more message."""
    if message.role not in ("user", "assistant"):
        return said
    # Formats differ in whether text and calls share a message, so each is folded in by itself.
    said = digest(said, message.text.strip()) if message.text.strip() else said
    for call in message.calls:
        said = digest(said, call.name, call.arguments)
    return said


def fingerprint(finding: Finding, conversation_so_far: str) -> str:
    """It rests on what was said up to the finding, so moving or renaming the file does not change it."""
    return digest(conversation_so_far, finding.rule, finding.span, finding.text, finding.details.get("field"))


def fault_of(finding: Finding) -> tuple[object, ...]:
    """What two findings share when the later one repeats the earlier."""
    details, source = finding.details, finding.source
    if finding.rule in _ABOUT_A_VALUE:
        return (squeeze(finding.text),)
    if finding.rule == "wrong_record" and "lookalike_count" in details:
        return (squeeze(details["key"]),) if details.get("absent") else (finding.rule, squeeze(finding.text))
    if source and finding.rule != JUDGES_RULE:
        return finding.rule, source.message, source.path
    return finding.rule, details.get("action") or squeeze(finding.text), details.get("key")
