"""Units of measure and currencies: their spellings, and conversion within a dimension."""

import re

MONEY = "money"
PERCENT = "%"

# dimension: {unit: (size in the dimension's first unit, other spellings)}
_UNITS: dict[str, dict[str, tuple[float, str]]] = {
    "time": {
        "second": (1, "s sec secs seconds segundos sekunden"),
        "millisecond": (0.001, "ms milliseconds"),
        "microsecond": (1e-6, "µs μs microseconds"),
        "nanosecond": (1e-9, "ns nanoseconds"),
        "minute": (60, "min mins minutes minutos minuten"),
        "hour": (3600, "h hr hrs hours hora horas stunde stunden heures"),
        "day": (86_400, "days night nights día días dias tag tage tagen werktage werktagen jours"),
        "week": (604_800, "weeks wk wks semana semanas woche wochen"),
        "month": (2_592_000, "months mes meses monat monate monaten"),
        "year": (31_536_000, "years yr yrs año años jahr jahre jahren"),
    },
    "length": {
        "meter": (1, "m meters metre metres metros"),
        "millimeter": (0.001, "mm millimeters millimetres"),
        "centimeter": (0.01, "cm centimeters centimetres"),
        "kilometer": (1000, "km kms kilometers kilometre kilometres kilómetros"),
        "inch": (0.0254, "inches"),
        "foot": (0.3048, "ft feet"),
        "yard": (0.9144, "yd yards"),
        "mile": (1609.344, "mi miles"),
    },
    "mass": {
        "gram": (1, "g grams gramos gramm"),
        "milligram": (0.001, "mg milligrams"),
        "kilogram": (1000, "kg kgs kilo kilos kilograms"),
        "ounce": (28.349523, "oz ounces"),
        "pound": (453.59237, "lb lbs pounds"),
    },
    "volume": {
        "liter": (1, "l liters litre litres litros"),
        "milliliter": (0.001, "ml milliliters millilitres"),
        "gallon": (3.785412, "gal gallons"),
    },
    "speed": {"m/s": (1, ""), "km/h": (1 / 3.6, "kph kmh"), "mph": (0.44704, ""), "knot": (0.514444, "knots")},
    "pressure": {"kpa": (1, ""), "hpa": (0.1, "mbar"), "psi": (6.894757, "")},
    "data": {
        "byte": (1, "bytes"),
        "kb": (1e3, "kilobytes"),
        "mb": (1e6, "megabytes"),
        "gb": (1e9, "gigabytes"),
        "tb": (1e12, "terabytes"),
        "kib": (2**10, ""),
        "mib": (2**20, ""),
        "gib": (2**30, ""),
    },
    "frequency": {"hz": (1, ""), "khz": (1e3, ""), "mhz": (1e6, ""), "ghz": (1e9, "")},
    "power": {"watt": (1, "w watts"), "kw": (1e3, "kilowatts")},
    "energy": {"wh": (1, ""), "kwh": (1e3, "")},
    "charge": {"mah": (1, "")},
    "voltage": {"volt": (1, "v volts")},
    "temperature": {"°c": (1, "celsius ºc"), "°f": (1, "fahrenheit ºf"), "°": (1, "degree degrees grados grad")},
    MONEY: {
        MONEY: (1, "$ € £ ¥ ₹ usd eur gbp jpy cny rmb inr cad aud chf dollar dollars bucks euro euros yen dólares")
    },
    PERCENT: {PERCENT: (1, "percent pct prozent")},
}

FREQUENCIES = {
    "biweekly": (2.0, "week"), "fortnightly": (2.0, "week"), "bimonthly": (2.0, "month"), "quarterly": (3.0, "month"),
    "semiannual": (6.0, "month"), "annual": (1.0, "year"), "annually": (1.0, "year"), "yearly": (1.0, "year"),
}  # fmt: skip
DIMENSION = {unit: dimension for dimension, units in _UNITS.items() for unit in units}
_SIZE = {unit: size for units in _UNITS.values() for unit, (size, _) in units.items()}
UNIT_BY_SPELLING = {
    spelling: unit
    for units in _UNITS.values()
    for unit, (_, spellings) in units.items()
    for spelling in (unit, *spellings.split())
}

_UNIT_AFTER_NUMBER = re.compile(
    r"\+?(?:[ \u00a0\u202f]{0,3}|-)(?:(?:business|working|calendar|more|extra|additional|full)[ -])?"
    r"(?P<unit>[%$€£¥₹]|per ?cent|(?:[°º]|degrees) ?(?:celsius|fahrenheit|[cf]\b)|°|k?m/[sh]\b"
    r"|[^\W\d_]{1,12}(?![\w/]*\d)\b)"
    r"(?P<rate> (?:per|an) (?:hour|second))?",
    re.IGNORECASE,
)
_SPEEDS = {("mile", "hour"): "mph", ("kilometer", "hour"): "km/h", ("meter", "second"): "m/s"}


def unit_at(text: str, position: int) -> tuple[str, int]:
    """The unit written after a number that ends at `position`, and where it ends. No unit is ("", position)."""
    match = _UNIT_AFTER_NUMBER.match(text, position)
    if not match:
        return "", position
    spelling = match["unit"].lower()
    if len(spelling) > 1 and spelling.startswith(("°", "º", "degrees ")):
        spelling = "°" + spelling.removeprefix("degrees").strip("°º ")[0]
    unit = UNIT_BY_SPELLING.get(spelling.replace(" ", ""), "")
    # "7d", but not "3d model".
    if match[0] == "d" and text[max(0, position - 2) : position].strip() not in ("2", "3"):
        unit = "day"
    following = text[match.end("unit") : match.end("unit") + 1]
    if not unit or (unit == MONEY and following.isdigit()) or match["unit"] in ("S", "M", "G", "NS"):
        return "", position
    if match["rate"] and (speed := _SPEEDS.get((unit, match["rate"].split()[-1].lower()))):
        return speed, match.end()
    return unit, match.end("unit")


def convert(number: float, unit: str, to: str) -> tuple[float, ...]:
    """`number` in another unit of its dimension. Data sizes and months have two customary answers."""
    if DIMENSION[unit] == "temperature":
        if (unit, to) == ("°c", "°f"):
            return (number * 1.8 + 32, abs(32 - number * 1.8))
        return (abs(number - 32) / 1.8,) if (unit, to) == ("°f", "°c") else (number,)
    ratio = _SIZE[unit] / _SIZE[to]
    if DIMENSION[unit] == "data":
        binary = {1e3: 2**10, 1e6: 2**20, 1e9: 2**30, 1e12: 2**40}
        return number * ratio, number * binary.get(_SIZE[unit], _SIZE[unit]) / binary.get(_SIZE[to], _SIZE[to])
    if {unit, to} == {"month", "year"}:
        return (number * 12 if unit == "year" else number / 12,)
    return (number * ratio,)


def units_like(unit: str) -> list[str]:
    """The other units of the same dimension."""
    return [other for other in _UNITS[DIMENSION[unit]] if other != unit]
