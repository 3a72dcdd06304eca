"""What words say of time without giving a date: "tomorrow", "next month", "the fifteenth", "Labor Day"."""

from collections.abc import Sequence

from groundtrace.text.lexicon import Word
from groundtrace.text.tokens import Token, words_at
from groundtrace.values.dates import MONTHS, WEEKDAYS
from groundtrace.values.value import Kind
from groundtrace.values.words import word_set

DAYS_FROM_TODAY = {"today": 0, "tonight": 0, "tomorrow": 1, "yesterday": -1}
_ORDINAL_WORDS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth fifteenth "
    "sixteenth seventeenth eighteenth nineteenth twentieth"
)
_ORDINALS = {word: number for number, word in enumerate(_ORDINAL_WORDS.split(), 1)} | {"thirtieth": 30}
_PERIOD_DAYS = {"day": 2, "weekend": 14, "week": 14, "fortnight": 28, "month": 62, "quarter": 184, "year": 731}
_POINTING = word_set("next last this past coming previous upcoming")
_SEQUENCE = word_set("following next later after before overnight return returning previous prior")
_HOLIDAYS = word_set("christmas easter thanksgiving halloween hanukkah diwali ramadan passover holiday holidays")
_HOLIDAY_NOUNS = word_set("day eve festival")
_ZONES = word_set("utc gmt local pacific eastern central mountain zone timezone")


class TimeWords:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self.offsets: set[int] = set()
        """Days from today."""
        self.weekdays: set[int] = set()
        self.months: set[int] = set()
        self.ordinals: set[int] = set()
        self.years: set[int] = set()
        self.reach = 0
        """How many days from today "last month" and the like may lie."""
        self.is_sequence = self.names_a_holiday = self.names_a_zone = self.names_a_months_end = False
        for at, token in enumerate(tokens):
            if token.value:
                self._read_value(tokens, at)
            elif not token.flags & Word.MARK:
                self._read_word(tokens, at)

    @property
    def speaks_of_now(self) -> bool:
        return bool(self.offsets or self.reach)

    def _read_value(self, tokens: Sequence[Token], at: int) -> None:
        value = tokens[at].value
        assert value
        if value.kind is Kind.NUMBER and words_at(tokens, at + 1, at + 2) in (["st"], ["nd"], ["rd"], ["th"]):
            self.ordinals.add(int(value.numbers[0]))
        elif value.kind is Kind.NUMBER and len(value.text) == 4:
            self.years.add(int(value.numbers[0]))
        elif value.kind is Kind.DATE and value.keys[0].endswith("??"):
            self.months.add(int(value.keys[0][5:7]))

    def _read_word(self, tokens: Sequence[Token], at: int) -> None:
        token, before = tokens[at], words_at(tokens, at - 2, at)
        word = token.word
        if word in DAYS_FROM_TODAY:
            self.offsets.add(DAYS_FROM_TODAY[word] * (2 if before[:1] == ["day"] else 1))
        elif word.removesuffix("s") in WEEKDAYS:
            self.weekdays.add(WEEKDAYS.index(word.removesuffix("s")))
        elif word in MONTHS and (token.flags & Word.CAPITAL or len(word) > 3):
            self.months.add(MONTHS[word])
        elif word in _ORDINALS:
            tens = tokens[at - 1].value if at else None
            self.ordinals.add(
                _ORDINALS[word] + (int(tens.numbers[0]) if tens and tens.numbers[:1] in ((20,), (30,)) else 0)
            )
        elif word == "day" and words_at(tokens, at + 1, at + 2) == ["of"] and "last" in before:
            self.names_a_months_end = True
        elif word.removesuffix("s") in _PERIOD_DAYS and not _POINTING.isdisjoint(before):
            self.reach = max(self.reach, _PERIOD_DAYS[word.removesuffix("s")] * (3 if word.endswith("s") else 1))
            self.is_sequence = self.is_sequence or word == "day"
        self.is_sequence = self.is_sequence or word in _SEQUENCE
        is_named_day = (
            word in _HOLIDAY_NOUNS and at > 0 and token.flags & Word.CAPITAL and not tokens[at - 1].flags & Word.MARK
        )
        self.names_a_holiday = self.names_a_holiday or word in _HOLIDAYS or bool(is_named_day)
        self.names_a_zone = (
            self.names_a_zone
            or word in _ZONES
            or is_a_zone(token)
            or (word == "time" and at > 0 and bool(tokens[at - 1].flags & (Word.YOU | Word.CAPITAL)))
        )


def is_a_zone(token: Token) -> bool:
    """ "PT", "CEST"."""
    return (
        bool(token.flags & Word.UPPER)
        and len(token.word) <= 4
        and token.word.endswith("t")
        and token.word not in ("gmt", "at", "it", "not")
    )
