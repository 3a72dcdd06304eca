"""Passes: the arguments that refer to something, and so need a source. The rest are the agent's to choose."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any

from groundtrace.claims.model import Claim, Passes, Role
from groundtrace.conversation import ToolCall
from groundtrace.decoding import unescaped
from groundtrace.evidence import Effect, Evidence
from groundtrace.evidence.calls import leaves, tool_meant
from groundtrace.evidence.readings import MONEY_WORDS
from groundtrace.evidence.verbs import effect_of, verb_of
from groundtrace.text.doc import values_in
from groundtrace.text.verbs import families_of
from groundtrace.values.arithmetic import evaluate
from groundtrace.values.dates import from_epoch
from groundtrace.values.identifiers import is_distinctive
from groundtrace.values.names import name_key
from groundtrace.values.scan import scan
from groundtrace.values.value import Kind, Value
from groundtrace.values.words import name_stems, name_words, squeeze, stem, word_set

_KEYS = word_set("id ids uuid guid ref reference sku number")
_CREDENTIALS = word_set("password passcode passphrase secret token pin otp cvv cvc apikey username login credentials")
_CONTACT_DETAILS = word_set("zip zipcode postcode postal phone mobile iban account ssn passport")
# Any other code may be from a public list, which needs no source.
_PRIVATE_CODES = word_set("confirmation verification promo discount coupon booking access security auth tracking")
_PEOPLE = word_set("first last full given family sur user customer client patient employee contact person holder")
_PLACES = word_set("city country location place state company file folder directory dir field column table tool server")
# The agent is free to choose these, whatever they look like.
_CHOSEN = word_set(
    "query q search term terms keyword keywords pattern regex glob filter text content body message subject title "
    "description summary note notes comment reason thought command cmd script sql prompt tag tags label model format "
    "encoding locale language lang timezone tz type mode version branch new destination dest output idempotency max "
    "limit count page selector color colour string str snippet patch diff replacement"
)
_STAND_INS = word_set("unknown none null na default primary me self current all any anonymous guest")
_PLACEHOLDER = re.compile(
    r"<[\w -]{2,40}>|\{\{?[\w ]{2,40}\}?\}|\[[A-Za-z_ ]{4,40}\]|(?i:your|insert|placeholder)[_ -][\w -]{2,40}"
)
# A quarter, a half, a week or a fiscal year is worked out from the calendar.
_PERIOD = re.compile(
    r"(?:FY)?20\d\d[-_ ]?(?:[QH][1-4]|W\d\d)|[QH][1-4][-_ ]?(?:FY)?20\d\d|FY[-_ ]?(?:20)?\d\d", re.IGNORECASE
)
_SLUG = re.compile(r"[A-Z]{6,12}|[A-Za-z.]+(?:_[A-Za-z]+)+")
_KEY_LIST = re.compile(r"[\w#-]*\d[\w-]*(?:, ?[\w#-]*\d[\w-]*)+")
_LONGEST_KEY = 400


def read_arguments(call: ToolCall, evidence: Evidence, from_tools: Sequence[str]) -> Iterator[Claim[Passes]]:
    """`from_tools` are patterns for `tool.argument`: the arguments for which the user's word is not enough."""
    if evidence.tools:
        yield Claim(Passes(call, "", _as_key(call.name), Role.CALL), None)
    tool = tool_meant(call)
    defined = _defined_ids(call, tool)
    for name, given in leaves(call.arguments):
        text = unescaped(given.strip()) if isinstance(given, str) else repr(given).removesuffix(".0")
        if not text or len(text) > _LONGEST_KEY or given in defined:
            continue
        is_strict = any(fnmatchcase(f"{call.name}.{name}", one) or fnmatchcase(name, one) for one in from_tools)
        own = (
            [one for one in values_in(text, evidence.key_patterns) if one.text == text] if evidence.key_patterns else []
        )
        found = _references(tool, name, text, isinstance(given, str))
        if not found and (is_strict or (own and own != scan(text) and _CHOSEN.isdisjoint(name_words(name)[-1:]))):
            found = ((Role.KEY, _as_key(text), False),)
        for role, value, is_placeholder in found if found and text not in _declared(evidence, call.name, name) else ():
            yield Claim(Passes(call, name, value, role, is_placeholder, is_strict), None)


def _defined_ids(call: ToolCall, tool: str) -> set[object]:
    """The ids of the objects that a call writes out in full, and to which its other arguments may refer."""
    lists = (
        [one for one in call.arguments.values() if isinstance(one, list)] if isinstance(call.arguments, dict) else []
    )
    makes_them = lists and (
        verb_of(tool) is None or "create" in families_of(verb_of(tool) or "") or "todo" in tool.lower()
    )
    return {given for name, given in leaves(lists) if name == "id"} if makes_them else set()


def _declared(evidence: Evidence, tool: str, name: str) -> list[Any]:
    """The values that a tool's definition offers for a parameter."""
    definition = evidence.tools.get(tool)
    properties = (definition.parameters or {}).get("properties") if definition else None
    schema = properties.get(name) if isinstance(properties, dict) else None
    if not isinstance(schema, dict):
        return []
    options = schema["enum"] if isinstance(schema.get("enum"), list) else []
    return [str(one) for one in (*options, schema.get("default"), schema.get("const"))]


@lru_cache(maxsize=4096)
def _references(tool: str, name: str, text: str, is_text: bool) -> tuple[tuple[Role, Value, bool], ...]:
    """What an argument refers to, each with whether it is a placeholder."""
    parts = name_words(name)
    last = parts[-1] if parts else ""
    if last in _CHOSEN or "idempotency" in parts or text.lower() in _STAND_INS:
        return ()
    if _PLACEHOLDER.fullmatch(text) or (
        len(parts) > 1 and name_words(text) == parts and text.isidentifier() and not any(map(str.isdigit, text))
    ):
        return ((Role.KEY, _as_key(text), True),)
    values = scan(text)
    if not name and len(values) > 0 and text.lstrip()[:1] == "{":
        return tuple((Role.KEY, one, False) for one in values if one.kind is Kind.ID and is_distinctive(one))
    if figures := _operands(tool, text, values):
        return tuple((Role.FIGURE, one, False) for one in figures)
    if len(values) > 1 and all(one.kind is Kind.EMAIL for one in values):
        return tuple((Role.KEY, one, False) for one in values)
    if last in _KEYS and _KEY_LIST.fullmatch(text):
        return tuple((Role.KEY, _as_key(one.strip()), False) for one in text.split(","))
    found = _moment(parts, text, values) or _reference(tool, parts, text, values, is_text)
    return ((*found, False),) if found else ()


def _operands(tool: str, text: str, values: list[Value]) -> list[Value]:
    is_calculator = not name_stems(tool).isdisjoint(("calcul", "calc", "math")) and len(name_words(tool)) <= 2
    return [one for one in values if one.numbers] if is_calculator and evaluate(text) is not None else []


def _moment(parts: tuple[str, ...], text: str, values: list[Value]) -> tuple[Role, Value] | None:
    first = values[0] if values else None
    if first and first.kind is Kind.DATE and first.start == 0:
        return (Role.KEY if not {"dob", "birth", "birthdate", "birthday"}.isdisjoint(parts) else Role.MOMENT), first
    if first and first.text == text and first.numbers and _KEYS.isdisjoint(parts[-1:]):
        is_timed = any(
            part.startswith(("time", "date", "epoch"))
            or part in ("ts", "since", "until", "at", "start", "end", "oldest", "latest")
            for part in parts
        )
        if (is_timed and from_epoch(first.numbers[0])) or (parts[-1:] == ("year",) and len(text) == 4):
            return Role.MOMENT, first
    return None


def _reference(
    tool: str, parts: tuple[str, ...], text: str, values: list[Value], is_text: bool
) -> tuple[Role, Value] | None:
    last = parts[-1] if parts else ""
    whole = values[0] if values and len(values[0].text) >= len(text.rstrip("/")) else None
    is_write = effect_of(tool) is Effect.WRITE
    if parts[:1] in (("max",), ("min",), ("page",)) or (
        parts[:1] == ("new",) and last not in _KEYS and last != "price"
    ):
        return None
    if whole and whole.kind in (Kind.EMAIL, Kind.PHONE, Kind.ADDRESS):
        return Role.KEY, whole
    if address := next((one for one in values if one.kind is Kind.ADDRESS and is_write), None):
        return Role.KEY, address
    if whole and whole.kind in (Kind.URL, Kind.PATH):
        if (is_write and whole.kind is Kind.PATH) or "://localhost" in text or "://127." in text:
            return None
        is_sent_to = is_write and "/" in whole.keys[0] and "send" in families_of(verb_of(tool) or "")
        return Role.KEY if is_sent_to else Role.PLACE, whole
    if _names_what_is_created(tool, parts):
        return None
    if _PERIOD.fullmatch(text):
        return None
    has_digit = any(map(str.isdigit, text))
    if last in _CREDENTIALS or parts[-2:] in (("client", "id"), ("api", "key")):
        return (Role.KEY, _as_key(text)) if "page" not in parts and "max" not in parts else None
    is_key = last in _KEYS and (last != "number" or (len(parts) > 1 and len(text) > 3))
    is_key = (
        is_key
        or parts[:1] == ("id",)
        or (
            last == "code"
            and (not _PRIVATE_CODES.isdisjoint(parts) or (len(parts) == 1 and len(text) > 3 and text.isdecimal()))
        )
    )
    may_identify = (is_key or not _CONTACT_DETAILS.isdisjoint(parts[-2:])) and last not in MONEY_WORDS
    if may_identify and " " not in text and (has_digit or (is_key and len(parts) > 1 and _SLUG.fullmatch(text))):
        return Role.KEY, whole if whole and whole.kind is Kind.ID else _as_key(text)
    if whole and whole.kind is Kind.ID and last not in ("name", "names", "code", "symbol") and last not in MONEY_WORDS:
        is_id = (
            (is_text and len(text) >= 8 and not from_epoch(whole.numbers[0]))
            if whole.numbers
            else is_distinctive(whole)
        )
        return (Role.KEY, whole) if is_id else None
    if last in ("name", "names") and text[0].isupper() and _names_something_known(tool, parts, text):
        return Role.NAME, Value(Kind.NAME, 0, len(text), text, (name_key(text),))
    if last == "price" and is_write and whole and whole.numbers and whole.numbers[0]:
        return Role.FIGURE, whole
    return None


def _as_key(text: str) -> Value:
    return Value(Kind.ID, 0, len(text), text, (squeeze(text) or text,))


def _names_what_is_created(tool: str, parts: tuple[str, ...]) -> bool:
    """`create_project(project_id=…)` makes the id up, where `create_task(project_id=…)` refers to one."""
    verb = verb_of(tool)
    if verb not in ("creat", "new", "make", "mkdir", "generat", "regist"):
        return False
    own = {stem(part) for part in parts} - {"id", "name", "key", "code"}
    return own <= name_stems(tool) and not _CONTACT_DETAILS.intersection(parts) and parts[-1:] != ("number",)


def _names_something_known(tool: str, parts: tuple[str, ...], text: str) -> bool:
    """A person's name, or that of a thing which the call takes to exist."""
    if not _PEOPLE.isdisjoint(parts[:-1]):
        return True
    verb = verb_of(tool) or ""
    is_particular = 0 < text.count(" ") < 6 and len(parts) > 1 and _PLACES.isdisjoint(parts)
    return is_particular and (
        verb in ("get", "fetch", "check") or any("book" in families_of(one) for one in name_stems(tool))
    )
