"""Text with no syntax of its own: tables, blocks of `key: value` lines, embedded JSON and plain lines."""

import re
from collections.abc import Callable
from typing import Any

from groundtrace.decoding.nodes import NOT_DECODED, Row
from groundtrace.decoding.tables import table_at

_PAIR = re.compile(
    r"[\s*•-]{0,12}([^\W\d][^\W\d]{0,40}\d?(?:[ /-][^\W\d]{1,30}){0,3})\*{0,2}(?::\*{0,2}\s|\s?=\s?)\s*(\S.*)"
)
_INLINE_PAIR_BREAK = re.compile(r"(?:[,;]| \|) (?=[^\W\d][\w ]{0,30}(?:: |=))| (?=[a-z_]{1,30}=)")
_LITERAL_START = re.compile(r"[^{\[]{0,80}?(?=[{\[]\s*(?:[{(\"']|$))")
_MAX_LITERAL_TRIES = 20


def decode_lines(text: str, decode_literal: Callable[[str], Any]) -> list[Row]:
    lines = text.replace("\r\n", "\n").split("\n")
    rows: list[Row] = []
    block: dict[str, str] | None = None
    index = failed_literals = 0
    while index < len(lines):
        line = lines[index].strip()
        table, after = table_at(lines, index) if line and index + 1 < len(lines) else ([], index)
        if after > index:
            rows += table
            block, index = None, after
            continue
        if failed_literals < _MAX_LITERAL_TRIES and (lead := _LITERAL_START.match(line)):
            after = _literal_end(lines, index)
            data = decode_literal("\n".join([line[lead.end() :], *lines[index + 1 : after]]))
            if data is not NOT_DECODED:
                rows += [Row(index + 1, part) for part in (lead[0].strip(), data) if part != ""]
                block, index = None, after
                continue
            failed_literals += 1
        index += 1
        pairs = _pairs(line)
        if not pairs:
            block = None
            rows += [Row(index, line)] if line else []
        elif block is None or not block.keys().isdisjoint(pairs):
            block = pairs
            rows.append(Row(index, block))
        else:
            block |= pairs
    return rows


def _pairs(line: str) -> dict[str, str]:
    if not _PAIR.match(line):
        return {}
    matches = [_PAIR.match(part) for part in _INLINE_PAIR_BREAK.split(line)]
    pairs = {match[1]: match[2] for match in matches if match}
    if len(pairs) == len(matches):
        return pairs
    whole = _PAIR.match(line)
    return {whole[1]: whole[2]} if whole else {}


def _literal_end(lines: list[str], first: int) -> int:
    """Pretty-printed JSON ends at the first closing bracket that is not indented."""
    if lines[first].rstrip().endswith(("{", "[")):
        for index in range(first + 1, len(lines)):
            if lines[index].startswith(("}", "]")):
                return index + 1
    return first + 1
