"""A value in a reply or a call, and the fields of the evidence that hold it."""

from msgspec import Struct

from groundtrace.evidence import Field, Record
from groundtrace.evidence.index import Index
from groundtrace.evidence.readings import PART
from groundtrace.values import dates
from groundtrace.values.addresses import address_parts
from groundtrace.values.units import DIMENSION, MONEY, PERCENT, convert, units_like
from groundtrace.values.value import NUMERIC_KINDS, Kind, Value
from groundtrace.values.words import squeeze, words

_SLACK = 1e-6


class Mention(Struct, eq=False):
    value: Value
    fields: list[Field] = []
    """Where the evidence holds it."""
    records: list[Record] = []
    """The records that go by it, if it is a key."""
    working: str | None = None
    """How it follows from other values, if it is in no field."""

    @property
    def is_supported(self) -> bool:
        return bool(self.fields or self.records or self.working)

    @property
    def is_from_data(self) -> bool:
        return bool(self.records) or any(field.record.is_data for field in self.fields)


def look_up(value: Value, index: Index) -> Mention:
    if value.kind in NUMERIC_KINDS:
        fields = _number_fields(value, index)
        if not value.keys:
            return Mention(value, fields)
        key = value.keys[0]
        if not fields and len(key) >= 3:
            fields = index.fields(key) or index.fields(PART + key)
        return Mention(value, fields)
    if value.kind is Kind.DATE:
        keys = [key for reading in value.keys for key in dates.lookup_keys(reading)]
        return Mention(value, [field for key in keys for field in index.fields(key)])
    if value.kind is Kind.TIME:
        return Mention(value, [field for key in value.keys for field in index.fields(key)])
    key = value.keys[0]
    fields = index.fields(key) or index.fields(PART + key) or _loose_fields(value, index)
    return Mention(value, fields, index.owners(key))


def _loose_fields(value: Value, index: Index) -> list[Field]:
    """The fields that hold a key in a spelling further from the writer's."""
    key = value.keys[0]
    if value.kind is Kind.PHONE:
        return index.fields(value.keys[1]) or index.fields(key[-10:])
    if value.kind is Kind.ID:
        # A mask or a label in front: "xxxx1531", "order_20931".
        digits = key.lstrip("abcdefghijklmnopqrstuvwxyz")
        is_masked = key.startswith("x")
        if len(digits) >= 3 and digits != key and (is_masked or len(key) - len(digits) > 1 or len(digits) >= 6):
            parts = index.fields(PART + digits)
            return index.fields(digits) or [one for one in parts if is_masked or _is_shortened(key, digits, one)]
        return _number_fields(value, index) if value.numbers else []
    if value.kind is Kind.PATH:
        *folders, name = key.split("/")
        named = index.fields(name) or index.fields(PART + name) or index.fields(squeeze(name))
        return named if all(index.knows(word) for word in words(" ".join(folders))) else []
    if value.kind is Kind.URL:
        bare = key.partition("#")[0].partition("?")[0].rstrip("/")
        return index.fields(bare) or index.fields(PART + bare)
    if value.kind is Kind.ADDRESS:
        number, street = address_parts(value.text)
        numbered = index.fields(number) + [field for _, field, _ in _exactly(number, index)]
        return [field for field in numbered if street[0] in _record_words(field.record)]
    return index.fields(squeeze(value.text))


def _is_shortened(key: str, digits: str, field: Field) -> bool:
    """Whether `key` is a field's id with its words cut or given as initials: "GC-5550" for "gift_code_5550"."""
    initials = "".join(word[0] for word in words(field.text))
    return squeeze(field.text).endswith(key) or (len(initials) > 1 and key == initials + digits)


def _exactly(digits: str, index: Index) -> list[tuple[float, Field, str]]:
    return list(index.between(float(digits), float(digits))) if digits.isdecimal() else []


def _record_words(record: Record) -> str:
    return " ".join(field.text[:2000].lower() for field in record.fields)


def _number_fields(value: Value, index: Index) -> list[Field]:
    half = value.step / 2 + _SLACK
    found: list[Field] = []
    for number in value.numbers:
        exact = [field for _, field, unit in index.between(number - _SLACK, number + _SLACK) if fits(value.unit, unit)]
        if exact:
            found += exact
        else:
            # A writer may round, or cut off decimals.
            high = number + (value.step - _SLACK if value.step < 1 else half)
            near = index.between(number - half, high)
            found += [field for other, field, unit in near if fits(value.unit, unit) and _may_round(other, value)]
    return found


def _may_round(number: float, value: Value) -> bool:
    return value.step != 1 or number >= 10 or value.kind is not Kind.DURATION


def fits(claimed: str, found: str) -> bool:
    """Whether a number written with one unit can be the one found with another."""
    if not claimed or not found or claimed == found:
        return True
    # A bare "m" is read as metres, and is as often minutes.
    if {claimed, found} == {"meter", "minute"}:
        return True
    return "°" in (claimed, found) and DIMENSION[claimed] == DIMENSION[found]


def rescaled(value: Value, index: Index) -> Mention | None:
    """The same amount in another unit: cents, a fraction, thousands, minutes for hours."""
    number, half = value.numbers[0], value.step / 2 + _SLACK
    factors = {MONEY: (100.0,), PERCENT: (0.01,)}.get(value.unit, ())
    for factor in factors:
        for other, field, unit in index.between((number - half) * factor, (number + half) * factor):
            is_cents = other.is_integer() and abs(other - number * factor) < 1
            if field.reading.is_number and unit in ("", value.unit) and (factor < 1 or is_cents):
                return Mention(value, [field])
    for unit in units_like(value.unit) if value.unit else ():
        for low, high in zip(*(convert(number + side, value.unit, unit) for side in (-half, half)), strict=True):
            for other, field, found in index.between(min(low, high), max(low, high)):
                is_precise = number / value.step >= 20 and DIMENSION[value.unit] != "time"
                is_exact = DIMENSION[value.unit] != "time" or abs(other - (low + high) / 2) <= other * 0.1
                if (found == unit and is_exact) or (not found and field.reading.is_number and is_precise):
                    return Mention(value, [field], working=f"{other:g} {unit} = {value.text}")
    return None
