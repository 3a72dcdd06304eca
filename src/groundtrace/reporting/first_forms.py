"""The spans, texts and fields that a finding may have had when a version 1 baseline was written.

A fingerprint is a hash of these, so the only way back to them is to try each.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import Any

from groundtrace.conversation import Message
from groundtrace.findings import Finding, Span, overlap

# How many atoms (words, numbers and marks) a span of each rule had at most.
_REACH = {"wrong_record": 14, "interference_risk": 14, "wrong_arithmetic": 14}
_CLAUSE_REACH = 70
_FIELD_FROM_EVIDENCE = frozenset({"wrong_record", "contradicted_value", "false_absence"})
_NO_FIELD = frozenset({"phantom_action", "no_data_claim", "interference_risk", "wrong_arithmetic", "unsupported_claim"})
_MADE_UP_FIELDS = ("", "*", "id", "name", *(f"column {number}" for number in range(1, 13)))
_MOST_NAMES = 400
_MOST_EDGES = 300
_QUOTED_RESULT = 200

# A clause could end in the space before a dash.
_ATOM = re.compile(r"[0-9]+|[a-zA-Z]+|\S| (?=[—–(]|$)", re.MULTILINE)
_BLOCK_EDGE = re.compile(r"(?m)^[ \t]*|$|```\w*|(?=```)|(?=[<\[{])|(?<=[>\]}])")
_LABEL_END = re.compile(r" *(?::| = )")
_KEY = re.compile(r"""(?:^|["'{,(|;>\t]|\\n)[ \t*-]*(\w[^"'\\{}:=,|\n*]{0,60}?)[ *\\"']*[:=]|<([\w.:-]+)""", re.M)
_CELL = re.compile(r"""\w[^"'\\,|;\t\n]{0,40}(?<! )(?= *(?:["'\\,|;\t\r\n]|$))""")
_EMPHASIS = str.maketrans("*`\u00a0\u202f‑", "    -")


class FirstForms:
    """For one message: the last of `history`."""

    def __init__(self, history: Sequence[Message]) -> None:
        self._history, self._message = history, history[-1]

    def of(self, finding: Finding, rule: str) -> Iterator[tuple[Span | None, str, str | None]]:
        """Each span, text and field with which `rule` may have reported this, the likeliest first."""
        fields = cache(lambda start: self._likely_fields(finding, rule, start))
        for span, text in self._places(finding, rule):
            yield from ((span, text, field) for field in fields(span and span[0]))
        if finding.span and rule in _FIELD_FROM_EVIDENCE:
            for span, text in self._places(finding, rule):
                yield from ((span, text, field) for field in self._names_in_evidence)

    def _places(self, finding: Finding, rule: str) -> Iterator[tuple[Span | None, str]]:
        text = self._message.text
        yield finding.span, finding.text
        if not finding.span:
            texts = [part for _, value in self._arguments_of(finding) for part in _parts(value, finding.text)]
            results = [text[:_QUOTED_RESULT]] if self._message.role == "tool" else []
            yield from ((None, one) for one in dict.fromkeys([*texts, *results]))
            return
        reach = _REACH.get(rule, _CLAUSE_REACH)
        if rule == "fabricated_result":
            spans = _blocks(text)
        elif rule == "no_data_claim" == finding.rule:
            spans = (span for line in re.finditer(".+", text) for span in _overlapping(text, line.span(), reach))
        else:
            spans = _overlapping(text, finding.span, reach)
        repeats = (match.span() for match in re.finditer(re.escape(finding.text), text))
        yield from ((span, text[span[0] : span[1]]) for group in (repeats, spans) for span in group)

    def _likely_fields(self, finding: Finding, rule: str, start: int | None) -> list[str | None]:
        if rule in _NO_FIELD:
            return [None]
        names = [finding.details.get("field"), None]
        if start is None:
            names += [name for name, _ in self._arguments_of(finding)]
        elif rule == "unsupported_value":
            names += self._labels(start)
        elif finding.source:
            names += re.findall(r"[^.\[\]]+", finding.source.path)[-1:]
        return list(dict.fromkeys(name if name is None else str(name) for name in names))

    def _labels(self, position: int) -> list[str]:
        """What may stand before a line's colon, and the headings of its table."""
        *above, line = self._message.text[:position].translate(_EMPHASIS).split("\n")
        label = _LABEL_END.split(line[:100])[0] if _LABEL_END.search(line[:100]) else ""
        header = ""
        while "|" in line and above and "|" in above[-1]:
            header = above.pop()
        return [label[word.start() :] for word in re.finditer(r"\w+", label)] + [*map(str.strip, header.split("|"))]

    def _arguments_of(self, finding: Finding) -> list[tuple[str, str]]:
        """The arguments that a finding on a call is about."""
        given = [leaf for call in self._message.calls for leaf in _leaves(call.arguments) if leaf[1]]
        return (
            [leaf for leaf in given if leaf[1] == finding.text]
            or [leaf for leaf in given if finding.text in leaf[1]]
            or [leaf for leaf in given if leaf[1] in finding.text and leaf[0] in _names_in(finding)]
        )

    @cached_property
    def _names_in_evidence(self) -> list[str]:
        texts = [message.text for message in reversed(self._history) if message.role != "assistant"]
        keys = (key or tag for text in texts for key, tag in _KEY.findall(text))
        passed = (name for message in self._history for call in message.calls for name, _ in _leaves(call.arguments))
        # A table's headings and the names in name-and-value pairs look like any other cell.
        cells = Counter(cell for text in texts for cell in _CELL.findall(text) if not cell[0].isdigit())
        headings = (cell for text in texts for cell in _CELL.findall(text[:400]))
        names = [*_MADE_UP_FIELDS, *keys, *passed, *headings, *(cell for cell, _ in cells.most_common(_MOST_NAMES))]
        return list(dict.fromkeys(names))[:_MOST_NAMES]


def _overlapping(text: str, span: Span, reach: int) -> Iterator[Span]:
    """The runs of atoms in the lines of `span` that overlap it, those that differ least from it first."""
    first, last = text.rfind("\n", 0, span[0]) + 1, f"{text}\n".find("\n", span[1] - 1)
    atoms = [match.span() for match in _ATOM.finditer(text, first, max(last, span[1]))]
    inside = [at for at, atom in enumerate(atoms) if overlap(atom, span)][:_MOST_EDGES]
    if not inside:
        return
    starts = sorted(range(max(inside[0] - reach, 0), inside[-1] + 1), key=lambda at: abs(at - inside[0]))
    ends = sorted(range(inside[0], min(inside[-1] + reach, len(atoms))), key=lambda at: abs(at - inside[-1]))
    for distance in range(len(starts) + len(ends) - 1):
        for place in range(max(distance - len(ends) + 1, 0), min(distance + 1, len(starts))):
            start, end = starts[place], ends[distance - place]
            if 0 <= end - start < reach:
                yield atoms[start][0], atoms[end][1]


def _blocks(text: str) -> Iterator[Span]:
    edges = sorted({edge for match in _BLOCK_EDGE.finditer(text) for edge in match.span()})
    ends = dict.fromkeys([*edges[-_MOST_EDGES:], *edges[:_MOST_EDGES]])
    return ((start, end) for start in edges[:_MOST_EDGES] for end in ends if start < end)


def _leaves(arguments: Any) -> Iterator[tuple[str, str]]:
    waiting = [("", arguments)]
    while waiting:
        name, value = waiting.pop()
        if isinstance(value, dict):
            waiting += [(str(key), item) for key, item in value.items()]
        elif isinstance(value, list | tuple):
            waiting += [(name, item) for item in value]
        else:
            yield name, value.strip() if isinstance(value, str) else repr(value).removesuffix(".0")


def _names_in(finding: Finding) -> list[str]:
    return re.findall(r"[\w-]+", f"{finding.details.get('field')} {finding.text}")


def _parts(argument: str, text: str) -> Iterator[str]:
    """An argument, and its stretches that overlap `text`."""
    yield argument
    start = max(argument.find(text), 0)
    yield from (
        argument[first:last] for first, last in _overlapping(argument, (start, start + len(text)), _CLAUSE_REACH)
    )
