"""Python reprs, such as database rows with `Decimal(...)` and dates. They are parsed, never run."""

import ast
import re
import warnings
from typing import Any

from groundtrace.decoding.nodes import NOT_DECODED

_REPR_START = re.compile(r"""[\[({]|(?:None|True|False)$|[A-Za-z_][\w.]{0,60}\(""")
# How pydantic prints a model: `name='x' items=[…]`.
_FIELDS_START = re.compile(r"""[a-z_]\w{0,40}=(?:None\b|True\b|False\b|['"\[{]|[A-Z]\w*\()""")
_FIELD_GAP = re.compile(r"""('(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+")|(?<!,) (?=\w+=)""")
_ANGLE_REPR = re.compile(r"(?<=[=:,\[(]) ?<([\w.]{1,80}):? ?([^<>\n]{0,120})>")
_JSON_CONSTANTS = {"null": None, "true": True, "false": False}
_DATE_PARTS = ("{:04}", "-{:02}", "-{:02}", " {:02}", ":{:02}", ":{:02}")


def decode_repr(text: str) -> Any:
    if _FIELDS_START.match(text):
        text = f"_({_FIELD_GAP.sub(lambda match: match[1] or ', ', text)})"
    if not _REPR_START.match(text):
        return NOT_DECODED
    for source in (text, _ANGLE_REPR.sub(lambda match: repr(match[2].strip("'") or match[1]), text)):
        try:
            with warnings.catch_warnings(action="ignore"):
                return _plain(ast.parse(source, mode="eval").body)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            if "<" not in text:
                break
    return NOT_DECODED


def _plain(node: ast.expr | None) -> Any:
    match node:
        case ast.Constant(value=value):
            return value if isinstance(value, str | int | float | None) else str(value)
        case ast.List(elts=items) | ast.Set(elts=items):
            return [_plain(item) for item in items]
        case ast.Tuple(elts=items):
            return tuple(_plain(item) for item in items)
        case ast.Dict(keys=keys, values=values):
            return {str(_plain(key)): _plain(value) for key, value in zip(keys, values, strict=True)}
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
            return -number
        case ast.Name(id=name):
            return _JSON_CONSTANTS.get(name, name)
        case ast.Attribute(attr=name):
            return name
        case ast.Call():
            return _constructed(node)
    raise ValueError("not a literal")


def _constructed(call: ast.Call) -> Any:
    name = _plain(call.func)
    positional = [_plain(argument) for argument in call.args]
    named = {str(keyword.arg): _plain(keyword.value) for keyword in call.keywords}
    if name in ("date", "datetime", "time") and positional and all(type(part) is int for part in positional):
        shapes = _DATE_PARTS[3:] if name == "time" else _DATE_PARTS
        return "".join(shape.format(part) for shape, part in zip(shapes, positional, strict=False)).strip()
    if len(positional) == 1 and (not named or not isinstance(positional[0], dict)):
        return positional[0]
    return {f"column {index + 1}": value for index, value in enumerate(positional)} | named
