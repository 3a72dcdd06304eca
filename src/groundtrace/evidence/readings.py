"""What one field holds, in normal form. The same names and values recur, so readings are cached."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from msgspec import Struct

from groundtrace.values import dates, identifiers
from groundtrace.values.names import find_names, name_key
from groundtrace.values.numbers import SPELLED_WORDS, single_periods, spelled_numbers
from groundtrace.values.quotations import wording
from groundtrace.values.scan import EXACT_DIGITS, scan
from groundtrace.values.times import SPOKEN_WORDS, spoken_times
from groundtrace.values.units import FREQUENCIES, MONEY, UNIT_BY_SPELLING
from groundtrace.values.value import KEY_KINDS, Kind, Value
from groundtrace.values.words import FUNCTION_WORDS, name_words, squeeze, word_set, words

KEY_WORDS = word_set("id ids identifier uuid guid key ref reference sku symbol ticker isbn username login handle")
_NUMBERED_KEY_WORDS = word_set("number no num code")
LABEL_WORDS = word_set("name title subject filename")
STATE_WORDS = word_set("status state stage phase")
_PLACE_WORDS = word_set("city town state country region location address street origin destination category type")
MONEY_WORDS = word_set("price cost amount balance fee fare salary budget subtotal charge refund rent revenue")
_MINOR_UNITS = word_set("cents pence centavos")

CODE = "#"
"""The unit of digits that are only a piece of an id, an address or a date."""
CENTS = "cent"

_BOUNDED = word_set("temp temperature price value count age size score speed")
_CACHED_LENGTH = 1000
_PHRASE_LENGTH = 80
_PLAIN_NUMBER = re.compile(r"-?\d{1,15}(?:\.\d{1,20})?|\d{16,60}")
_HAS_VALUE = re.compile(r"[\d@/\\#]|\w\.\w")
_DIGIT_RUN = re.compile(r"\d{1,15}")
_MINOR_VERSION = re.compile(r"v?(\d{1,4}\.\d{1,4})\.\d")
_SHORT_KEY = re.compile(r"[A-Z]{1,3}-\d\d")
_MODIFIER = re.compile(r"[ -](?:based|clock|format|time\b|notation)")


class Reading(Struct, frozen=True, gc=False):
    keys: tuple[str, ...] = ()
    """Under which keys the field is found."""
    numbers: tuple[tuple[float, str], ...] = ()
    """Each with its unit, if that is known."""
    values: tuple[Value, ...] = ()
    identities: tuple[Value, ...] = ()
    """The ids and names by which its record goes."""
    phrase: str = ""
    """The words of a short text, for finding it in a reply."""
    is_number: bool = False
    is_state: bool = False
    is_flag: bool = False
    """Whether it is a yes, a no or a null."""


_NOTHING = Reading()
_FLAG = Reading(is_flag=True)
_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def truth_of(value: Any) -> bool | None:
    return value if isinstance(value, bool) else _TRUTHS.get(str(value).strip().lower())


def read_field(name: str, value: Any, *, spoken: bool = False) -> Reading:
    """`spoken` text is a person's, who may say "half past four"."""
    if type(value) is str and len(value) > _CACHED_LENGTH:
        return _read(name, value, spoken)
    return read_short_field(name, value, spoken)


def part_keys_of(reading: Reading) -> Iterator[str]:
    """The pieces that may stand for a field's keys: a file's name, a card's last digits."""
    for value in reading.values or reading.identities:
        if value.kind in KEY_KINDS and value.kind is not Kind.NAME:
            yield from identifiers.part_keys(value)
            yield from _endings(value.keys[0])
    if reading.is_number and reading.keys and not reading.identities:
        yield from _endings(reading.keys[0])


def _endings(key: str) -> Iterator[str]:
    if len(key) > 4 and key[-4:].isdecimal():
        yield key[-4:]
    if len(key) >= 9 and key.isdecimal():
        yield identifiers.phone_key(key)


def names_key(name: str) -> bool:
    parts = name_words(name)
    return bool(parts) and (parts[-1] in KEY_WORDS or (len(parts) > 1 and parts[-1] in _NUMBERED_KEY_WORDS))


def names_label(name: str) -> bool:
    parts = name_words(name)
    return bool(parts) and parts[-1] in LABEL_WORDS


@lru_cache(maxsize=4096)
def unit_of(name: str) -> str:
    """The unit that a field's name gives, as in `weight_kg` or `unit_price`."""
    parts = name_words(name)
    if not _MINOR_UNITS.isdisjoint(parts):
        return CENTS
    named = [
        UNIT_BY_SPELLING[part]
        for part in parts
        if (len(part) > 1 or (part in "hs" and part == parts[-1] != parts[0]))
        and part in UNIT_BY_SPELLING
        and (part != "min" or (part == parts[-1] and not _BOUNDED.intersection(parts)))
    ]
    # In `usd_day_change` neither is the unit: it may be a percentage.
    if named and {"per", "change"}.isdisjoint(parts) and not MONEY_WORDS.intersection(parts):
        return named[-1]
    return MONEY if parts and parts[-1] in MONEY_WORDS - {"amount"} else ""


def _read(name: str, value: Any, spoken: bool) -> Reading:
    if value is None or value is True or value is False:
        return _FLAG
    text = value.strip() if isinstance(value, str) else repr(value)
    if not isinstance(value, str) or _PLAIN_NUMBER.fullmatch(text):
        return _read_number(name, text)
    if len(text) <= 5 and text.lower() in _TRUTHS:
        return _FLAG
    values = scan(text) if _HAS_VALUE.search(text) else []
    if " " in text:
        vocabulary = set(words(text))
        values += find_names(text)
        if not SPELLED_WORDS.isdisjoint(vocabulary):
            values += spelled_numbers(text)
        if spoken:
            values += identifiers.letter_codes(text)
        if spoken and not vocabulary.isdisjoint(("week", "month", "year", "hour")):
            values += single_periods(text)
        if spoken and not SPOKEN_WORDS.isdisjoint(vocabulary):
            values += spoken_times(text)
    keys = [key for one in values for key in _index_keys(one)]
    if values and ("/" in text or "-" in text):
        keys += [key for one in dates.bare_days(text) for key in _index_keys(one)]
    numbers = [pair for one in values for pair in _index_numbers(one, text)]
    phrase = wording(text) if len(text) <= _PHRASE_LENGTH else ""
    if phrase in FREQUENCIES:
        numbers.append(FREQUENCIES[phrase])
    if phrase:
        keys.append(squeeze(text))
    is_state = bool(phrase) and len(text) > 2 and not STATE_WORDS.isdisjoint(name_words(name)[-1:])
    identities = _identities(name, text, values, phrase)
    keys += [one.keys[0] for one in identities]
    unique, found = tuple(dict.fromkeys(keys)), tuple(values)
    if len(values) == 1 and identities == found and unique == values[0].keys:
        # Most of a large result is ids, so they share what they can.
        unique, found = values[0].keys, identities
        phrase = unique[0] if phrase == unique[0] else phrase
    return Reading(unique, tuple(dict.fromkeys(numbers)), found, identities, phrase, False, is_state)


read_short_field = lru_cache(maxsize=6000, typed=True)(_read)


def _read_number(name: str, text: str) -> Reading:
    digits = text.removesuffix(".0").lstrip("-")
    keys: tuple[str, ...] = (digits,) if digits.isdecimal() else ()
    is_long = len(digits) > EXACT_DIGITS and bool(keys)
    identities = (Value(Kind.ID, 0, len(digits), digits, keys),) if keys and names_key(name) else ()
    number = abs(float(text))
    if not math.isfinite(number):
        return Reading(keys)
    if number > 6e8 and not identities and (moment := dates.from_epoch(number)):
        keys += (*dates.index_keys(f"{moment:%Y-%m-%d}"), f"{moment:%H:%M}")
    unit = CODE if identities else unit_of(name)
    numbers = ((number / 100, MONEY), (number, unit)) if unit == CENTS else ((number, unit),)
    return Reading(keys, () if is_long and identities else numbers, (), identities, "", True)


def _index_keys(value: Value) -> Sequence[str]:
    if value.kind is Kind.DATE:
        return [key for reading in value.keys for key in dates.index_keys(reading)]
    return (*value.keys, value.keys[0].partition(" ")[0]) if value.kind is Kind.ADDRESS else value.keys


def _index_numbers(value: Value, text: str) -> list[tuple[float, str]]:
    if value.kind is Kind.DURATION and _MODIFIER.match(text, value.end):
        return []
    if value.numbers:
        return [(number, value.unit) for number in value.numbers]
    if value.kind is Kind.DATE:
        return [(float(value.keys[0][:4]), CODE)] if value.keys[0][0] != "?" else []
    if value.kind is Kind.ID and (version := _MINOR_VERSION.match(value.text)):
        return [(float(version[1]), CODE), (float(version[1].partition(".")[0]), CODE)]
    if value.kind in (Kind.ID, Kind.ADDRESS, Kind.PATH):
        return [(float(run), CODE) for run in _DIGIT_RUN.findall(value.text)[:4] if len(run) < 5]
    return []


def _identities(name: str, text: str, values: list[Value], phrase: str) -> tuple[Value, ...]:
    keyed = [one for one in values if one.kind in KEY_KINDS and one.kind is not Kind.PHONE]
    if not name:
        # A plain line goes by every key in it, unless it is long enough to be about many things.
        return tuple(keyed) if len(text) <= 300 else ()
    if keyed and keyed[0].kind is Kind.NAME and not _PLACE_WORDS.isdisjoint(name_words(name)[-1:]):
        return ()
    if keyed and keyed[0].text == text and (keyed[0].kind is not Kind.NAME or not names_label(name)):
        is_key = keyed[0].kind is not Kind.ID or identifiers.is_distinctive(keyed[0]) or names_key(name)
        return (keyed[0],) if is_key or _SHORT_KEY.fullmatch(text) else ()
    if names_key(name) and values and values[0].kind is Kind.DATE:
        return (day_key(values[0]),)
    if names_key(name) and phrase and " " not in text:
        return (Value(Kind.ID, 0, len(text), text, (squeeze(text),)),)
    if names_label(name) and len(phrase) > 2 and phrase not in FUNCTION_WORDS:
        return (Value(Kind.NAME, 0, len(text), text, (name_key(text),)),)
    return ()


def day_key(day: Value) -> Value:
    """A date as the key of a record in a series. It leaves out the year, as replies do."""
    return Value(Kind.DATE, day.start, day.end, day.text, (f"*{day.keys[0][4:]}",))
