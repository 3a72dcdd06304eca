"""Numbers in English and European spelling, with their currency, scale and unit."""

import re
from collections.abc import Iterator

from groundtrace.values.units import DIMENSION, MONEY, PERCENT, unit_at
from groundtrace.values.value import Kind, Value

DIGITS = (
    r"(?:(?<=[$€£])[1-9]\d{0,2}(?: \d{3}){1,4}\.\d\d|\d{1,3}(?:,\d{2}){0,4}(?:,\d{3}){1,6}(?:\.\d{1,20})?"
    r"|[1-9]\d{0,2}(?:\.\d{3}){1,6},\d{1,20}|[1-9]\d{0,2}(?:\.\d{3}){2,6}"
    r"|[1-9]\d{0,2}(?:['’\u00a0\u202f]\d{3}){1,6}(?:[.,]\d{1,20})?|[1-9]\d{0,2}(?: \d{3}){1,4}(?:,\d\d|(?= ?€))"
    r"|(?<!,)\d{1,15},\d{1,2}(?![,.]?\d)|\d{1,40}(?:\.\d{1,30})?(?:[eE][+-]\d\d?)?|(?<![.\d])\.\d{1,20})(?!\d)"
)
_CURRENCY_BEFORE = re.compile(r"(?:[$€£¥₹₩₽₺₱₪]|\bS/\.?|\b(?:USD|EUR|GBP|JPY|CNY|RMB|INR|CAD|AUD|CHF)) {0,3}[-−]?$")
_CURRENCY_ENDS = frozenset("$€£¥₹₩₽₺₱₪/.DRPYBF")
_EAST_ASIAN_SCALES = {"千": 1e3, "천": 1e3, "万": 1e4, "萬": 1e4, "만": 1e4, "亿": 1e8, "億": 1e8, "억": 1e8}
_SCALE = re.compile(r" ?(?:(thousand|million|billion|trillion|millones|millionen|mio|bn)|([kKMBT]))\b(?!/)")
# After a currency these are no metres or bits.
_SCALE_OF_MONEY = re.compile(r"()(mn?|MM|b)\b(?!/)")
_SCALES = {"k": 1e3, "th": 1e3, "m": 1e6, "mi": 1e6, "b": 1e9, "bi": 1e9, "bn": 1e9, "tr": 1e12, "t": 1e12}
_RANGE_END = re.compile(rf" ?(?:[-–—‑]|to|and|or|a|bis|x|×) ?{DIGITS}")
_DECADE = re.compile(r"(?:19|20)\d0s\b")
_AND_MINUTES = re.compile(r",? ?(?:and )?([0-5]?\d) ?(?:m|mins?|minutes?)\b")
_SEPARATORS = str.maketrans("", "", ",.'’ \u00a0\u202f")
_KIND_BY_DIMENSION = {MONEY: Kind.AMOUNT, PERCENT: Kind.PERCENT, "time": Kind.DURATION}


def readings(digits: str) -> tuple[tuple[float, ...], float]:
    """What a spelling can mean, and the worth of its last digit. "1.234" is both 1.234 and 1234."""
    if digits.isdecimal():
        return (float(digits),), 1.0
    if "e" in digits.lower():
        return (float(digits),), float(digits) / 1000 or 1.0
    last = max(digits.rfind("."), digits.rfind(","))
    whole = float(digits.translate(_SEPARATORS))
    if last < 0 or digits.count(digits[last]) > 1:
        return (whole,), 1.0
    places = len(digits) - last - 1
    decimal = float(f"{digits[:last].translate(_SEPARATORS)}.{digits[last + 1 :]}")
    if places == 3 and 0 < last <= 3 and digits[0] != "0":
        return ((whole, decimal), 1.0) if digits[last] == "," else ((decimal, whole), 0.001)
    return (decimal,), 10.0**-places


def read_number(text: str, start: int, end: int) -> Value:
    """The number whose digits are `text[start:end]`, with what stands around them."""
    digits = text[start:end]
    numbers, step = readings(digits)
    may_be_money = text[max(0, start - 5) : start].rstrip(" -−")[-1:] in _CURRENCY_ENDS
    currency = _CURRENCY_BEFORE.search(text, max(0, start - 7), start) if may_be_money else None
    if factor := _EAST_ASIAN_SCALES.get(text[end : end + 1], 0):
        numbers, step, end, digits = (numbers[0] * factor,), step * factor, end + 1, ""
    elif (scale := _SCALE.match(text, end) or (currency and _SCALE_OF_MONEY.match(text, end))) and (
        scale[1] or text[end] != " "
    ):
        factor = _SCALES[(scale[1] or scale[2][0])[:2].lower()]
        # "4K" may be a label, and a table may give millions without saying so: keep the bare reading too.
        numbers, step, end = (numbers[0] * factor, numbers[0]), step * factor, scale.end()
        digits = ""
    if currency:
        return Value(Kind.AMOUNT, currency.start(), end, text[currency.start() : end], (), numbers, MONEY, step)
    if _DECADE.match(text, start):
        return Value(Kind.NUMBER, start, end + 1, text[start : end + 1], (), (numbers[0] + 4.5,), "", 10.0)
    unit, end = unit_at(text, end)
    if unit == "hour" and (minutes := _AND_MINUTES.match(text, end)):
        numbers, unit, end = (numbers[0] * 60 + int(minutes[1]),), "minute", minutes.end()
    if not unit and len(digits) < 5 and (other_end := _RANGE_END.match(text, end)):
        unit = unit_at(text, other_end.end())[0]
    if not unit:
        return Value(
            Kind.NUMBER, start, end, text[start:end], (digits,) if digits.isdecimal() else (), numbers, "", step
        )
    return Value(kind_for(unit), start, end, text[start:end], (), numbers, unit, step)


def kind_for(unit: str) -> Kind:
    return _KIND_BY_DIMENSION.get(DIMENSION[unit], Kind.QUANTITY) if unit else Kind.NUMBER


def show(number: float) -> str:
    """A number as one would write it in a sum."""
    text = f"{number:.4f}".rstrip("0").rstrip(".")
    return text + "0" if text[-2:-1] == "." and number >= 10 else text


_ONES = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
NUMBER_WORDS = {word: index for index, word in enumerate(f"{_ONES} seventeen eighteen nineteen".split())} | {
    word: 20 + 10 * index
    for index, word in enumerate(("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"))
}
_MULTIPLIERS = {"dozen": 12, "hundred": 100, "thousand": 1000, "grand": 1000, "million": 10**6, "billion": 10**9}
SPELLED_WORDS = frozenset(NUMBER_WORDS | _MULTIPLIERS)
_ANY_WORD = "|".join(sorted(SPELLED_WORDS, key=len, reverse=True))
_SPELLED = re.compile(
    rf"\b(?<!\d )(?:{_ANY_WORD})\b(?:(?:[ -]|(?<=d),? and |(?<=d), )(?:{_ANY_WORD})\b){{0,12}}",
    re.IGNORECASE | re.ASCII,
)


_ONE_PERIOD = re.compile(r"\b(?:an? (minute|hour|day|week|month|year)|(day|week|month|year)-long)\b", re.IGNORECASE)


def single_periods(text: str) -> Iterator[Value]:
    """ "For a week" is seven days."""
    for match in _ONE_PERIOD.finditer(text):
        yield Value(Kind.DURATION, *match.span(), match[0], (), (1.0,), (match[1] or match[2]).lower())


def spelled_numbers(text: str, start: int = 0, end: int | None = None) -> Iterator[Value]:
    """Numbers written as English words: "two hundred and ten dollars"."""
    for match in _SPELLED.finditer(text, start, len(text) if end is None else end):
        total = group = 0
        for word in re.findall(r"[a-z]+", match[0].lower()):
            if word in NUMBER_WORDS:
                group += NUMBER_WORDS[word]
            elif word in ("dozen", "hundred"):
                group = (group or 1) * _MULTIPLIERS[word]
            elif word != "and":
                total, group = total + (group or 1) * _MULTIPLIERS[word], 0
        unit, last = unit_at(text, match.end())
        yield Value(kind_for(unit), match.start(), last, text[match.start() : last], (), (float(total + group),), unit)
