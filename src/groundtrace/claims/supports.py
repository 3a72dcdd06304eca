"""Why each supported value passed."""

from collections.abc import Sequence

from groundtrace.claims.arguments import Argument
from groundtrace.claims.mentions import Mention
from groundtrace.claims.reply import Reply
from groundtrace.claims.scope import are_related, subjects
from groundtrace.evidence import Field, source_of
from groundtrace.findings import Span, Support
from groundtrace.values.value import Kind


def supports_of(message: int, reply: Reply, arguments: Sequence[Argument]) -> list[Support]:
    unsupported = reply.unsupported
    shown = [one for one in reply.mentions if one.is_supported and one not in unsupported and _is_telling(one)]
    shown = sorted([*shown, *(name for name in reply.names if name.fields)], key=lambda one: one.value.start)
    found = [_support(message, one.value.span, one, _in_scope(reply, one)) for one in shown]
    given = [argument.mention for argument in arguments if argument.mention.is_supported]
    return found + [_support(message, None, one, one.fields) for one in given]


def _is_telling(mention: Mention) -> bool:
    return not mention.value.text[0].isalpha() or mention.value.kind is not Kind.NUMBER


def _in_scope(reply: Reply, mention: Mention) -> list[Field]:
    """Of several fields that hold a value, those of the record that the reply is talking about."""
    if len(mention.fields) < 2 or mention.records:
        return mention.fields
    records = next(subjects(reply, mention.value.start))[-20:]
    return [
        field for field in mention.fields if any(are_related(field.record, one) for one in records)
    ] or mention.fields


def _support(message: int, span: Span | None, mention: Mention, fields: list[Field]) -> Support:
    stated = [field for field in fields if field.record.document.role != "assistant"] or fields
    latest = max(reversed(stated), key=lambda field: field.record.document.message or 0, default=None)
    source = source_of(latest, mention.value.text) if latest else None
    return Support(message, span, mention.value.text, source, mention.working)
