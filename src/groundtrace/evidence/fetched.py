"""A lone record takes the key that it was fetched by. One that has another key of that kind is a substitute."""

from collections.abc import Set

from groundtrace.evidence.calls import Attempt
from groundtrace.evidence.index import Index
from groundtrace.evidence.model import Record
from groundtrace.evidence.multimap import holders
from groundtrace.evidence.postings import Postings
from groundtrace.evidence.verbs import Effect
from groundtrace.values.identifiers import form_of
from groundtrace.values.names import name_key
from groundtrace.values.value import Kind, Value

_LONGEST_NAME = 40


def credit_keys(
    attempt: Attempt, result: Postings, index: Index, substitutes: dict[str, Record], invented: Set[str | float]
) -> None:
    [content] = result.contents
    for identity in attempt.identities or _lone_name(attempt):
        key = identity.keys[0]
        if key in result.by_key:
            substitutes.pop(key, None)
            continue
        near = result.lookalikes(identity)
        returned = (holders([result.owners], other.keys[0]) for other, _ in near if other.keys[0] not in attempt.values)
        if records := next(filter(None, returned), None):
            substitutes[key] = records[-1]
            continue
        tops = [record for record in content.records if record.parent is None]
        if (len(tops) == 1 or not result.owners) and (key not in invented or attempt.effect is Effect.READ):
            for record in tops:
                if not any(_is_built_alike(identity, own) for own in record.keys):
                    index.give_key(record, identity)


def _lone_name(attempt: Attempt) -> list[Value]:
    """The city of `weather(city="Oslo")`."""
    if len(attempt.arguments) != 1 or attempt.effect is Effect.WRITE:
        return []
    name, text = attempt.arguments[0]
    is_name = isinstance(text, str) and text[:1].isupper() and 2 < len(text) < _LONGEST_NAME and text.count(" ") < 3
    return [Value(Kind.NAME, 0, len(text), text, (name_key(text),))] if is_name and name not in ("query", "q") else []


def _is_built_alike(asked: Value, own: Value) -> bool:
    return asked.kind is own.kind is Kind.ID and len(own.text) > 3 and form_of(asked.text) == form_of(own.text)
