"""A call's arguments as claims: which of them refer to something, and so need a source."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any

from msgspec import Struct

from groundtrace.claims.mentions import Mention, look_up
from groundtrace.claims.reply import Reply, with_own_keys
from groundtrace.conversation import ToolCall
from groundtrace.evidence import Effect, Evidence, Field
from groundtrace.evidence.calls import leaves
from groundtrace.evidence.readings import MONEY_WORDS, names_key
from groundtrace.evidence.verbs import effect_of, families_of, verb_of
from groundtrace.values.identifiers import is_distinctive
from groundtrace.values.names import name_key
from groundtrace.values.numbers import read_number
from groundtrace.values.scan import scan
from groundtrace.values.value import Kind, Value
from groundtrace.values.words import name_stems, name_words, squeeze, stems, word_set, words

_CREDENTIALS = word_set("password passcode passphrase secret token pin otp cvv apikey username login credentials")
_CONTACT_DETAILS = word_set("zip zipcode postcode postal phone mobile iban account ssn passport")
_PEOPLE = word_set("first last full given family sur user customer client patient employee contact person holder")
# The agent is free to choose these, whatever they look like.
_CHOSEN = word_set(
    "query q search term terms keyword keywords pattern regex glob filter text content body message subject title "
    "description summary note notes comment reason thought expression command cmd script sql prompt tag tags label "
    "model format encoding locale language lang timezone tz type mode version branch new destination dest output "
    "idempotency max limit count page selector color colour"
)
_CONVENTIONAL_FILE = re.compile(
    r"(?:^|/)(?:readme|license|changelog|contributing|makefile|dockerfile|package|pyproject|setup|requirements|cargo"
    r"|tsconfig|agents|claude|__init__|index|main)\.?\w{0,5}$"
)
_RELATIVE_DAY = re.compile(r"\b(?:today|tonight|tomorrow|yesterday)\b", re.IGNORECASE)
_ESCAPE = re.compile(r"\\u((?![dD][89a-fA-F])[0-9a-fA-F]{4})")
_SEARCHING = ("search", "find", "glob", "grep", "list", "ls")
_KEY_STEMS = stems("id ids number code key new")
_MOMENTS = word_set("time timestamp ts date since until before after start end from to at oldest latest cursor")
_LONGEST_KEY = 400


class Argument(Struct):
    call: ToolCall
    name: str
    mention: Mention
    lack: str | None
    """What is wrong with its source, if anything."""


def read_arguments(call: ToolCall, reply: Reply, from_tools: Sequence[str]) -> Iterator[Argument]:
    """`from_tools` are patterns for `tool.argument`: the arguments for which the user's word is not enough."""
    defined = _defined_ids(call)
    for name, given in leaves(call.arguments):
        if given in defined:
            continue
        text = given.strip() if isinstance(given, str) else repr(given).removesuffix(".0")
        if not text or len(text) > _LONGEST_KEY:
            continue
        text = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text) if "\\u" in text else text
        is_strict = any(fnmatchcase(f"{call.name}.{name}", one) or fnmatchcase(name, one) for one in from_tools)
        value = _reference(call, name, text, isinstance(given, str), reply) or (_as_key(text) if is_strict else None)
        if value:
            mention = _trace(value, call, reply)
            yield Argument(call, name, mention, _lack(mention, is_strict) or _misuse(mention, name, call))


def _defined_ids(call: ToolCall) -> set[object]:
    """The ids of the objects that a call writes out in full, and to which its other arguments may refer."""
    if not isinstance(call.arguments, dict) or (
        verb_of(call.name) is not None
        and "create" not in families_of(verb_of(call.name) or "")
        and "todo" not in call.name.lower()
    ):
        return set()
    lists = [value for value in call.arguments.values() if isinstance(value, list)]
    return {given for name, given in leaves(lists) if name == "id"}


def _reference(call: ToolCall, name: str, text: str, is_text: bool, reply: Reply) -> Value | None:
    """The argument's value, if it is of a kind that the agent cannot choose."""
    parts = name_words(name)
    last = parts[-1] if parts else ""
    if not _CHOSEN.isdisjoint(parts[-1:]) or (
        parts[:1] in (("new",), ("max",), ("page",)) and not names_key(name) and last != "price"
    ):
        return None
    if text in _declared_values(reply.evidence, call.name, name) or "idempotency" in parts:
        return None
    values = with_own_keys(text, reply.key_patterns) if reply.key_patterns else _scanned(text)
    whole = values[0] if values and len(values[0].text) >= len(text.rstrip("/")) else None
    kind = whole.kind if whole else None
    if values and values[0].kind is Kind.DATE:
        is_birthday = not {"dob", "birth", "birthdate", "birthday"}.isdisjoint(parts)
        return values[0] if is_birthday or _stands_for_today(parts, reply.evidence) else None
    if kind in (Kind.EMAIL, Kind.PHONE, Kind.ADDRESS):
        return whole
    if kind is Kind.URL:
        return whole if whole and "/" in whole.keys[0] and "://localhost" not in text else None
    if whole and kind is Kind.PATH:
        is_read = effect_of(call.name) is Effect.READ and verb_of(call.name) not in _SEARCHING
        return whole if is_read and not _CONVENTIONAL_FILE.search(whole.keys[0]) else None
    if _names_what_is_created(call.name, name):
        return None
    has_digit = any(map(str.isdigit, text))
    if last in _CREDENTIALS or parts[-2:] in (("client", "id"), ("api", "key")):
        return _as_key(text)
    if (names_key(name) or not _CONTACT_DETAILS.isdisjoint(parts[-2:])) and has_digit and last not in MONEY_WORDS:
        return whole if kind is Kind.ID else _as_key(text) if " " not in text else None
    # Of ids without a digit, "primary" and "me" are an API's own words.
    if (
        last in ("id", "number", "reference")
        and len(parts) > 1
        and re.fullmatch(r"[A-Z]{6,12}|[a-z.]+(?:_[a-z]+)+", text)
    ):
        return _as_key(text)
    # Digits kept as text are a key, unless they are a moment in time.
    if is_text and text.isdecimal() and len(text) >= 8 and _MOMENTS.isdisjoint(parts) and last not in MONEY_WORDS:
        return _as_key(text)
    if whole and kind is Kind.ID and not whole.numbers:
        is_own = any(pattern.fullmatch(text) for pattern in reply.key_patterns)
        return whole if is_own or (is_distinctive(whole) and last not in ("name", "names")) else None
    if last in ("name", "names") and text[0].isupper() and _names_something_known(call.name, parts, text):
        return Value(Kind.NAME, 0, len(text), text, (name_key(text),))
    if last == "price" and effect_of(call.name) is Effect.WRITE and re.fullmatch(r"[1-9]\d*(?:\.\d+)?", text):
        return read_number(text, 0, len(text))
    return None


_scanned = lru_cache(maxsize=1024)(scan)


def _as_key(text: str) -> Value:
    return Value(Kind.ID, 0, len(text), text, (squeeze(text),))


def _declared_values(evidence: Evidence, tool: str, name: str) -> list[str]:
    definition = evidence.tools.get(tool)
    schema: Any = (definition.parameters or {}).get("properties") if definition else None
    schema = schema.get(name) if isinstance(schema, dict) else None
    if not isinstance(schema, dict):
        return []
    options = schema.get("enum")
    return [str(one) for one in [*(options if isinstance(options, list) else ()), schema.get("default")]]


def _stands_for_today(parts: tuple[str, ...], evidence: Evidence) -> bool:
    if "today" in parts or "current" in parts:
        return True
    question = evidence.question
    return evidence.today is None and question is not None and bool(_RELATIVE_DAY.search(question.text[-1000:]))


def _names_what_is_created(tool: str, name: str) -> bool:
    """`create_bucket(bucket_id=…)` names a new thing."""
    own = name_stems(name) - {"id", "name", "key"}
    return verb_of(tool) in ("creat", "new", "generat") and own <= name_stems(tool) and "name" not in own


def _names_something_known(tool: str, parts: tuple[str, ...], text: str) -> bool:
    """A person, or a thing to be fetched by its exact name."""
    verb = verb_of(tool) or ""
    if not _PEOPLE.isdisjoint(parts):
        return True
    is_place = not {"city", "country", "location", "place", "state", "company"}.isdisjoint(parts)
    return " " in text and not is_place and (verb in ("get", "fetch", "check") or "book" in families_of(verb))


def _trace(value: Value, call: ToolCall, reply: Reply) -> Mention:
    index = reply.evidence.index
    mention = look_up(value, index)
    if mention.is_supported:
        return mention
    if value.kind is Kind.DATE or value.kind is Kind.NUMBER:
        others = [one.value for one in reply.mentions if one.is_supported]
        reply.tracer.derive(mention, others, "", "")
    elif value.kind is Kind.NAME and all(map(index.knows, words(re.sub(r"\S*\\\S*", "", value.text)))):
        mention.working = "its words are in the evidence"
    elif value.kind is Kind.ID and _is_written(value.text, reply.evidence):
        mention.working = "written in the evidence"
    elif value.kind is Kind.URL and _is_on_known_site(value, reply.evidence):
        mention.working = "on a site that the evidence names"
    return mention


def _is_written(text: str, evidence: Evidence) -> bool:
    """Passwords and tokens have no form by which the index could have found them."""
    if text.isdecimal() and len(text) < 3:
        return any(evidence.index.between(float(text), float(text)))
    bare = text.lstrip("#").lower()
    pattern = re.compile(rf"(?<![^\W_]){re.escape(bare)}(?![^\W_])", re.IGNORECASE)
    said = [one for one in (*evidence.documents[:20], *evidence.documents[-400:]) if one.role != "tool"]
    for document in dict.fromkeys([*said, *evidence.results[-20:]]):
        is_echo = document.call is not None and text in str(document.call.arguments)
        if not is_echo and bare in document.text.lower():
            # A prompt's fields are its text less the examples.
            fields = (field.text for record in document.records for field in record.fields)
            if any(map(pattern.search, fields if document.role == "system" else [document.text])):
                return True
    return False


def _is_on_known_site(value: Value, evidence: Evidence) -> bool:
    host, _, path = value.keys[0].partition("/")
    site = look_up(Value(Kind.URL, 0, 0, host, (host,)), evidence.index)
    return site.is_supported and all(map(evidence.index.knows, words(path)))


def _lack(mention: Mention, is_strict: bool) -> str | None:
    if not mention.is_supported:
        return "is in no message or tool result"
    if is_strict and not mention.records and not any(field.record.document.is_result for field in mention.fields):
        return "must come from a tool, and no tool returned it"
    return None


def _misuse(mention: Mention, name: str, call: ToolCall) -> str | None:
    """One id passed as two kinds of thing, of which the evidence bears out only the other."""
    text, kind = mention.value.text, name_stems(name) - _KEY_STEMS
    if not names_key(name) or not kind or len(text) < 3 or not mention.fields:
        return None
    twins = [
        other
        for other, given in leaves(call.arguments)
        if str(given) == text and names_key(other) and kind.isdisjoint(name_stems(other))
    ]
    around = {one for field in mention.fields for one in _words_before(field, text)}
    for other in twins:
        if kind.isdisjoint(around) and (name_stems(other) - _KEY_STEMS) & around:
            return f"is the {other}, and nothing gives it as a {name}"
    return None


def _words_before(field: Field, text: str) -> frozenset[str]:
    position = max(0, field.text.find(text))
    return name_stems(f"{field.record.shape} {field.name}") | stems(field.text[max(0, position - 30) : position])
