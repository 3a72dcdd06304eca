"""The fields that hold a value, in the writer's spelling or another."""

from groundtrace.binding.model import Mention
from groundtrace.evidence import Evidence, Field
from groundtrace.evidence.index import Index
from groundtrace.evidence.readings import CENTS, CODE
from groundtrace.values.addresses import address_parts
from groundtrace.values.dates import lookup_keys
from groundtrace.values.units import DIMENSION, MONEY, PERCENT, convert, units_like
from groundtrace.values.value import NUMERIC_KINDS, Kind, Value
from groundtrace.values.words import fold, name_stems, squeeze, stems, words

SLACK = 1e-7
_LONG = 100_000
_MEASURES = {
    "time": stems(
        "time duration length age period window term wait delay eta days hours minutes nights weeks months years"
    ),
    MONEY: stems("price cost amount total balance fee value pay paid budget money limit rate currency charge"),
    PERCENT: stems("percent percentage pct rate ratio share change level humidity battery progress discount score"),
}


def look_up(value: Value, evidence: Evidence) -> Mention:
    index = evidence.index
    if value.kind in NUMERIC_KINDS:
        mention = _figure(value, index)
        if value.keys:
            mention.records = index.owners(value.keys[0])
            mention.fields = mention.fields or (
                index.parts(value.keys[0]) if len(value.text) == 4 or len(value.text) > 5 else []
            )
        elif not mention.fields and value.kind is Kind.NUMBER and value.step == 1 and value.numbers[0] >= _LONG:
            # An id's digits may be grouped like a figure's.
            mention.fields = index.parts(f"{value.numbers[0]:.0f}")
    elif value.kind is Kind.DATE:
        fields = [field for reading in value.keys for key in lookup_keys(reading) for field in index.fields(key)]
        mention = Mention(value, fields, index.owners(f"*{value.keys[0][4:]}"))
    elif value.kind is Kind.TIME:
        mention = Mention(value, [field for key in value.keys for field in index.fields(key)])
    else:
        key = value.keys[0]
        fields = index.fields(key) or (index.parts(key) if " " not in key else []) or _loosely(value, index)
        mention = Mention(value, fields, index.owners(key))
    if evidence.has_echoes and mention.fields:
        own = {*value.keys, *value.numbers}
        mention.fields = [field for field in mention.fields if own.isdisjoint(index.document_of(field).echoes)]
    return mention


def _loosely(value: Value, index: Index) -> list[Field]:
    """The fields that hold a key in a spelling further from the writer's."""
    key = value.keys[0]
    if value.kind is Kind.PHONE:
        return index.fields(value.keys[1]) or index.parts(value.keys[1]) or index.fields(key[-10:])
    if value.kind is Kind.ID:
        return _figure(value, index).fields if value.numbers else _behind_a_label(key, index)
    if value.kind is Kind.PATH:
        *folders, name = key.split("/")
        named = index.fields(name) or index.parts(name) or index.fields(squeeze(name))
        return named if all(index.knows(word) for word in words(" ".join(folders))) else []
    if value.kind is Kind.URL:
        bare = key.partition("#")[0].partition("?")[0].rstrip("/")
        return index.fields(bare) or index.parts(bare)
    if value.kind is Kind.ADDRESS:
        number, street = address_parts(value.text)
        numbered = [field for _, field, _ in index.between(float(number), float(number))] if number.isdecimal() else []
        texts = (
            (field, " ".join(one.text for one in field.record.fields)) for field in (*index.fields(number), *numbered)
        )
        return [field for field, text in texts if street[0] in fold(text)]
    return index.fields(squeeze(value.text))


def _behind_a_label(key: str, index: Index) -> list[Field]:
    """ "xxxx1531", "order_20931" for the order 20931, and "GC-5550" for `gift_code_5550`."""
    digits = key.lstrip("abcdefghijklmnopqrstuvwxyz")
    label = key.removesuffix(digits)
    if len(digits) < 3 or not label:
        return []
    if label.startswith("x"):
        return index.fields(digits) or index.parts(digits)
    found = [one for one in index.fields(digits) if len(digits) >= 6 or index.knows(label) or label in one.name.lower()]
    initials = ((one, "".join(word[0] for word in words(one.text))) for one in index.parts(digits))
    return found or [one for one, own in initials if squeeze(one.text).endswith(key) or (len(own) > 1 and own == label)]


def _figure(value: Value, index: Index) -> Mention:
    for number in value.numbers:
        near = index.between(number - SLACK, number + SLACK)
        exact = [field for _, field, unit in near if fits(value.unit, unit)]
        # "$5M" is borne out by a bare 5 only if it is spelt exactly enough to come from a table in millions.
        is_exact = value.step <= 1 or number == value.numbers[0] or value.numbers[0] / value.step >= 100 or number % 1
        if exact and is_exact:
            return Mention(value, exact)
    number, half = value.numbers[0], value.step / 2 + SLACK
    # A writer may round, or cut off decimals.
    rounded = index.between(number - half, number + (value.step - SLACK if value.step < 1 else half))
    is_coarse = value.step == 1 and number < 10 and value.kind is Kind.DURATION
    # What is given in millions is a count, though its field be called a number.
    is_a_count = value.step >= 1000 and number / value.step >= 100
    found = [
        (other, field)
        for other, field, unit in rounded
        if fits(value.unit, unit) and (unit != CODE or is_a_count) and not is_coarse
    ]
    if found:
        return Mention(value, [field for _, field in found], number=found[-1][0])
    return _rescaled(value, index) or Mention(value, [])


def fits(claimed: str, found: str) -> bool:
    """Whether a number written with one unit can be the one found with another."""
    if not claimed or not found or claimed == found:
        return True
    if found in (CODE, CENTS):
        return False
    # A bare "m" is read as metres, and is as often minutes.
    return {claimed, found} == {"meter", "minute"} or (
        "°" in (claimed, found) and DIMENSION[claimed] == DIMENSION[found]
    )


def _rescaled(value: Value, index: Index) -> Mention | None:
    """The same amount in another unit: cents, a fraction, minutes for hours."""
    number, half = value.numbers[0], value.step / 2 + SLACK
    if factor := {MONEY: 100.0, PERCENT: 0.01}.get(value.unit):
        for other, field, unit in index.between((number - half) * factor, (number + half) * factor):
            is_cents = other.is_integer() and abs(other - number * factor) < 1
            # The name `one_year` makes no length of time of 0.081.
            has_no_unit = unit in ("", value.unit) or (factor < 1 and other < 1 and DIMENSION.get(unit) == "time")
            if field.reading.is_number and has_no_unit and (factor < 1 or is_cents):
                return Mention(value, [field], number=other / factor)
    is_time = DIMENSION.get(value.unit) == "time"
    for unit in units_like(value.unit) if value.unit else ():
        for low, high in zip(*(convert(number + side, value.unit, unit) for side in (-half, half)), strict=True):
            for other, field, found in index.between(min(low, high), max(low, high)):
                is_close = not is_time or abs(other - (low + high) / 2) <= other * 0.1
                # A field without a unit gives one by chance, unless the figure is exact enough.
                is_bare = (
                    not found
                    and (field.reading.is_number or other > 1e5)
                    and number / value.step >= 20
                    and _is_usual(unit, is_time)
                )
                if (found == unit and is_close) or is_bare:
                    return Mention(value, [field], working=f"{other:g} {unit} = {value.text}")
    return None


def _is_usual(unit: str, is_time: bool) -> bool:
    return unit in ("second", "minute") if is_time else unit not in ("yard", "milligram", "millimeter", "knot", "ounce")


def in_minor_units(value: Value, index: Index) -> Field | None:
    """The field that has this amount's number, as cents."""
    near = index.between(value.numbers[0] - SLACK, value.numbers[0] + SLACK) if value.unit == MONEY else ()
    return next((field for _, field, unit in near if unit == CENTS), None)


def is_in_thousands(value: Value, field: Field) -> bool:
    """Whether a figure is a field's in thousands or millions, as a heading or an unknown unit may have it."""
    scaled = (number / scale for number, _ in field.reading.numbers[:1] for scale in (1e3, 1e6, 1e9))
    return value.kind is not Kind.DATE and any(
        one >= 1 and abs(one - value.numbers[0]) <= value.step / 2 for one in scaled
    )


def may_measure(field: Field, value: Value) -> bool:
    """Whether a field's name, or its text, leaves room for the value's unit."""
    hints = _MEASURES.get(DIMENSION[value.unit])
    return hints is None or not hints.isdisjoint(name_stems(f"{field.group} {field.name}") | stems(field.text[:400]))
