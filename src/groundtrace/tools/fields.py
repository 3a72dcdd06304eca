"""Required fields: paths such as `wind.speed` and `days[].high`, given as text or taken from a class."""

import dataclasses
import re
import typing
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

_INDEX = re.compile(r"\[(-?\d+|\*?)\]")
_POSITION = re.compile(r"-?[0-9]+")

Steps = tuple[tuple[str, ...], ...]
"""For each level, the names that the field may go by."""


class FieldPath(NamedTuple):
    name: str
    steps: Steps

    def is_in(self, data: Any) -> bool:
        return (type(data) is dict and self.name in data) or _reaches(data, self.steps)


def _reaches(data: Any, steps: Steps) -> bool:
    if not steps:
        return True
    names, rest = steps[0], steps[1:]
    if isinstance(data, dict):
        return any(name in data and _reaches(data[name], rest) for name in names)
    if not isinstance(data, list | tuple):
        return False
    if _POSITION.fullmatch(names[0]):
        position = int(names[0])
        return -len(data) <= position < len(data) and _reaches(data[position], rest)
    return all(_reaches(item, steps) for item in data)


def field_paths(required: Iterable[str] | str | type) -> tuple[FieldPath, ...]:
    """Raises `ValueError` for anything but paths, a Pydantic model, a dataclass or a TypedDict."""
    if isinstance(required, type):
        if _members(required) is None:
            raise ValueError(f"{required.__name__} is not a Pydantic model, a dataclass or a TypedDict")
        return tuple(FieldPath(".".join(names[0] for names in steps), steps) for steps in _class_steps(required, ()))
    return tuple(map(_parsed, [required] if isinstance(required, str) else required))


def _parsed(path: str) -> FieldPath:
    if not isinstance(path, str) or not path:
        raise ValueError(f"required_fields takes paths such as 'wind.speed', or one class, not {path!r}")
    parts = _INDEX.sub(r".\1", path).split(".")
    return FieldPath(path, tuple((part,) for part in parts if part not in ("", "*")))


def _class_steps(shape: type, parents: tuple[type, ...]) -> Iterator[Steps]:
    for names, annotation in _members(shape) or ():
        while typing.get_origin(annotation) in (list, Sequence):
            [annotation] = typing.get_args(annotation) or [None]
        nested = isinstance(annotation, type) and annotation not in (shape, *parents)
        inner = list(_class_steps(annotation, (shape, *parents))) if nested else []
        yield from [(names, *steps) for steps in inner] or [(names,)]


def _members(shape: type) -> list[tuple[tuple[str, ...], Any]] | None:
    """The names and the type of each field that has no default."""
    if isinstance(fields := getattr(shape, "model_fields", None), dict):
        return [
            ((name, *(a for a in (f.alias, f.serialization_alias) if a)), f.annotation)
            for name, f in fields.items()
            if f.is_required() and not f.exclude
        ]
    if dataclasses.is_dataclass(shape):
        absent = dataclasses.MISSING
        names = [f.name for f in dataclasses.fields(shape) if f.default is absent and f.default_factory is absent]
    elif hasattr(shape, "__required_keys__"):
        # Under postponed annotations, __required_keys__ does not see NotRequired.
        names = [
            name
            for name, annotation in shape.__annotations__.items()
            if name in shape.__required_keys__ and "NotRequired[" not in getattr(annotation, "__forward_arg__", "")
        ]
    else:
        return None
    try:
        hints = typing.get_type_hints(shape)
    except NameError:
        hints = {}
    return [((name,), hints.get(name)) for name in names]
