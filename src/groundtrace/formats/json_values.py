"""The JSON values in a stream: one a line, pretty-printed, or run together. A broken one costs only itself."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from groundtrace.conversation import Origin
from groundtrace.errors import InputError
from groundtrace.formats.limits import MAX_BYTES, TOO_DEEP, TOO_LARGE
from groundtrace.formats.place import Place, object_lines

Decoded = tuple[Any, Place] | InputError

_decode_strictly = msgspec.json.Decoder().decode
# The standard library also takes NaN, and raw control characters in strings.
_decode_leniently = json.JSONDecoder(strict=False).raw_decode
_ESCAPE = re.compile(r"\\(?:ud[89ab]..\\ud[c-f]..|(ud[89a-f][0-9a-f]{2})|\\)", re.IGNORECASE)
_BETWEEN_VALUES = re.compile(r"(?:[\s\x1e\ufeff]|```(?:jsonl?)?)*+")
_OPENERS = (b"{", b"[")
_UNFINISHED = (b"[", b",", b":")


def json_values(chunks: Iterable[bytes], name: str | None, first_line: int = 1) -> Iterator[Decoded]:
    """Raises `InputError` where the rest of the stream cannot be read."""
    document: list[bytes] = []
    start = size = indent = 0
    previous, one_a_line, may_be_cut = b"", first_line > 1, False
    for number, line in _lines(chunks, first_line):
        bare = line.strip()
        if document:
            if may_be_cut:
                # Among lines that each hold a value, this is one that was cut short, unless more follows indented.
                starts_anew = not bare.startswith((b"}", b"]"))
            else:
                starts_anew = bare.startswith(_OPENERS) and not previous.endswith(_UNFINISHED)
            if not starts_anew or _indent(line) > indent:
                document.append(b"\n" * (number - start) + line)
                start, previous = number, bare
                if (size := size + len(line) + 1) > MAX_BYTES:
                    raise InputError(f"a JSON value {TOO_LARGE}", name, number)
                continue
            yield from _document(b"".join(document), name, start)
            document = []
        try:
            decoded: list[Decoded] = [(_decode_strictly(line), Place(Origin(name, number)))]
        except (ValueError, RecursionError):
            line = line.removeprefix(codecs.BOM_UTF8)
            decoded = list(_values(line, name, number))
            may_go_on = not one_a_line or bare.endswith((b"{", *_UNFINISHED))
            if decoded and isinstance(decoded[-1], InputError) and may_go_on and line.lstrip().startswith(_OPENERS):
                document, start, size, indent, previous = [line], number, len(line), _indent(line), bare
                may_be_cut = one_a_line and bare not in _OPENERS
                continue
        one_a_line = True
        yield from decoded
    if document:
        yield from _document(b"".join(document), name, start)


def without_lone_surrogates(text: str) -> str:
    """JSON text in which half an emoji, as cutting a JavaScript string leaves, is a replacement character."""
    return _ESCAPE.sub(lambda escape: r"\ufffd" if escape[1] else escape[0], text)


def _indent(line: bytes) -> int:
    return len(line) - len(line.lstrip())


def _lines(chunks: Iterable[bytes], number: int) -> Iterator[tuple[int, bytes]]:
    """The lines that are not blank, with their numbers."""
    unfinished: list[bytes] = []
    size, ending = 0, b"\n" if number > 1 else b""
    for chunk in chunks:
        if not ending and (b"\n" in chunk or b"\r" in chunk[:-1]):
            ending = b"\n" if b"\n" in chunk else b"\r"
        *whole, rest = chunk.split(ending or b"\n")
        if whole:
            whole[0] = b"".join([*unfinished, whole[0]])
            unfinished, size = [], 0
            for offset, line in enumerate(whole):
                if line and not line.isspace():
                    yield number + offset, line
            number += len(whole)
        unfinished.append(rest)
        if (size := size + len(rest)) > MAX_BYTES:
            raise InputError(f"the line {TOO_LARGE}", line=number)
    if (last := b"".join(unfinished)).strip():
        yield number, last


def _document(data: bytes, name: str | None, last_line: int) -> Iterator[Decoded]:
    first_line = last_line - data.count(b"\n")
    decoded = list(_values(data, name, first_line))
    if decoded and isinstance(decoded[-1], InputError):
        lines = data.split(b"\n")
        if not lines[0].strip().endswith(b"[") or len(lines[0].strip()) > 1:
            whole = [line.startswith(_OPENERS) and line.rstrip().endswith((b"}", b"]")) for line in lines[1:] if line]
            if whole and whole[0]:
                # Not one value over many lines after all, but JSON Lines with a line cut short.
                for number, line in enumerate(lines, first_line):
                    yield from _values(line, name, number)
                return
    yield from decoded


def _values(data: bytes, name: str | None, line: int) -> Iterator[Decoded]:
    try:
        text = without_lone_surrogates(data.decode())
    except UnicodeDecodeError as error:
        cause = f"byte 0x{data[error.start]:02x} is not UTF-8; save the file as UTF-8"
        yield InputError(cause, name, line + data.count(b"\n", 0, error.start))
        return
    first_line, counted, end, on_this_line = line, 0, 0, 0
    while (start := _skip(text, end)) < len(text):
        breaks = text.count("\n", counted, start)
        line, counted, on_this_line = line + breaks, start, 1 if breaks else on_this_line + 1
        try:
            value, end = _decode_leniently(text, start)
            if not isinstance(value, dict | list) and (start or _skip(text, end) < len(text)):
                raise json.JSONDecodeError("Expecting an object or a list", text, start)
        except json.JSONDecodeError as error:
            yield InputError(_explain(error), name, first_line + error.lineno - 1)
            return
        except RecursionError:
            yield InputError(TOO_DEEP, name, line)
            return
        except ValueError:
            yield InputError("a number has thousands of digits; write it as a string", name, line)
            return
        lines = object_lines(value, text[start:end], line) if text.find("\n", start, end) >= 0 else None
        yield value, Place(Origin(name, line), lines, f"#{on_this_line}" if on_this_line > 1 else "")


def _skip(text: str, position: int) -> int:
    gap = _BETWEEN_VALUES.match(text, position)
    return gap.end() if gap else position


def _explain(error: json.JSONDecodeError) -> str:
    rest = error.doc[error.pos : error.pos + 200].strip()
    if not rest or error.msg.startswith("Unterminated"):
        return "not valid JSON: it ends in the middle of a value, so it was probably cut short"
    if rest.startswith("'"):
        hint = "JSON needs double quotes; write it with json.dumps, not str()"
    elif rest.startswith(("}", "]")) and error.doc[: error.pos].rstrip().endswith(","):
        hint = "remove the comma before it"
    elif rest.startswith(("//", "/*", "#")):
        hint = "JSON has no comments"
    else:
        hint = error.msg.removesuffix(" at").replace("Expecting", "expected").lower()
    return f"not valid JSON at column {error.colno}, near {rest.splitlines()[0][:24]!r}: {hint}"
