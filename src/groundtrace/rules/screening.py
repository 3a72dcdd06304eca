"""From what rules found to what is reported: overlaps, fingerprints and repeats."""

from collections.abc import Iterable
from hashlib import blake2b

from groundtrace.conversation import Message
from groundtrace.findings import JUDGES_RULE, Finding, Span, Unchecked, overlap
from groundtrace.values.words import squeeze

# These say the same thing of a value, wherever it stands: nothing gave it.
_ABOUT_A_VALUE = frozenset({"invented_argument", "unsupported_value", "interference_risk", "wrong_arithmetic"})


def is_covered(span: Span | None, taken: Iterable[Span]) -> bool:
    return span is not None and any(overlap(span, other) for other in taken)


class Taken:
    """What earlier rules have reported in a message. One rule reports a place, or an argument, only once."""

    def __init__(self, earlier: Iterable[Finding]) -> None:
        reported = [finding for finding in earlier if finding.severity != "note"]
        self._spans = [finding.span for finding in reported if finding.span]
        self._seen: set[object] = {finding.text for finding in reported if not finding.span}

    def claims(self, item: Finding | Unchecked) -> bool:
        """Whether `item` is new."""
        place = item.span or item.text
        if is_covered(item.span, self._spans) or place in self._seen:
            return False
        if place:
            self._seen.add(place)
        return True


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
