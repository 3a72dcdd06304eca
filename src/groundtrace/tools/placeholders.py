"""The built-in signs of made-up data. Real data has any one of them now and then, so they count by kind."""

import re
from collections.abc import Iterator
from typing import Any

from groundtrace.tools.response import Response

# Each kind: substrings that any match must hold, which are far cheaper to look for, and then the pattern.
_KINDS = {
    "name": (
        ("john", "jane", "joe ", " user", " name", "mustermann"),
        r"\b(?:(?:john|jane) (?:q\.? )?(?:doe|smith|public)|joe bloggs|(?:test|sample|example) user|your name here"
        r"|(?:max|erika) mustermann)\b",
    ),
    "address": (
        ("123", "456 ", "anytown", "@example."),
        r"\b(?:(?:1234?|456) (?:main|elm|oak|fake|any|example|sample|test) (?:st|street|ave|avenue|rd|road)|anytown"
        r"|(?<![\w.])(?:user|test|email|name|someone|example|foo)@example\.(?:com|org|net))\b",
    ),
    "phone number": (
        ("555", "7890", "0000"),
        r"(?<![\d.])(?:555[- ](?:01\d\d|1234|5555)|\(?(?:555\)?[-. ]+123[-. ]4567|123\)?[-. ]+456[-. ]7890"
        r"|000\)?[-. ]+000[-. ]0000))(?!-?\d)",
    ),
    "text": (
        ("lorem", "placeholder", "sample ", "dummy ", "mock ", "fake ", " here", "foo"),
        r"\b(?:lorem ipsum|(?:placeholder|sample|dummy|mock|fake) (?:text|data|value|response|result|content)"
        r"|(?:insert|your) \w{1,20} here|foo ?bar)\b|(?<=: \")placeholder(?=\")",
    ),
}
_PATTERNS = [(f"a placeholder {kind}", hints, re.compile(pattern)) for kind, (hints, pattern) in _KINDS.items()]
_NUMBER_THAT_IS_NOT_ROUND = re.compile(r'": -?[0-9.]*[1-9][,}]')
FEWEST_ROUND_NUMBERS = 3
MAX_SEARCHED_CHARACTERS = 20_000
ROUND_NUMBERS = "only round numbers"
SHORT_RESULT = 200


def placeholder_score(found: list[str], response: Response) -> float:
    """Never enough to convict alone; from 0.55 up, enough beside an instant return."""
    if len(found) > 1:
        return 0.7 if len(found) == 2 else 0.8
    # In a long result a placeholder is one entry among many. In a short one it is the answer.
    return 0.55 if len(response.text) <= SHORT_RESULT and found != [ROUND_NUMBERS] else 0.4


def placeholders_in(response: Response) -> list[str]:
    """A description of each kind of placeholder found."""
    text = response.text[:MAX_SEARCHED_CHARACTERS]
    lower, found = text.lower(), []
    for kind, hints, pattern in _PATTERNS:
        for hint in hints:
            if hint in lower:
                if match := pattern.search(lower):
                    words = text[match.start() : match.end()] if len(text) == len(lower) else match[0]
                    found.append(f"{kind} ({words!r})")
                break
    worth_parsing = text.count("0") >= FEWEST_ROUND_NUMBERS and len(text) == len(response.text)
    if worth_parsing and not _NUMBER_THAT_IS_NOT_ROUND.search(text) and _all_round(response.data):
        found.append(ROUND_NUMBERS)
    return found


def _all_round(data: Any) -> bool:
    count = 0
    for number in _numbers(data):
        if number % 10:
            return False
        count += number != 0
    return count >= FEWEST_ROUND_NUMBERS


def _numbers(data: Any) -> Iterator[float]:
    waiting = [data]
    while waiting:
        item = waiting.pop()
        if isinstance(item, dict):
            waiting += item.values()
        elif isinstance(item, list | tuple):
            waiting += item
        elif type(item) in (int, float):
            yield item
