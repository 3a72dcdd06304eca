"""Finds, reads and validates the settings file."""

import difflib
from collections.abc import Mapping
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec

from groundtrace.config.settings import Settings
from groundtrace.errors import InputError, SettingsError
from groundtrace.support.compression import GZIP_MAGIC, gunzip
from groundtrace.support.text_files import decoded

SettingsLike = Settings | Mapping[str, Any] | str | PathLike[str] | None

MAX_SETTINGS_BYTES = 16 * 2**20


def load_settings(given: SettingsLike = None) -> Settings:
    """Settings from a mapping, a file, or the nearest `groundtrace.toml` or `[tool.groundtrace]`."""
    if isinstance(given, Settings):
        return given
    if isinstance(given, Mapping):
        return _convert(given, "settings", ".")
    if given is not None:
        settings = _read(Path(given))
        if settings is None:
            raise SettingsError(f"{given} has no [tool.groundtrace] table; add one, or use a groundtrace.toml")
        return settings
    here = Path.cwd()
    for folder in (here, *here.parents):
        for path in (folder / "groundtrace.toml", folder / "pyproject.toml"):
            if path.is_file() and (settings := _read(path)) is not None:
                return settings
    return Settings()


def _read(path: Path) -> Settings | None:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_SETTINGS_BYTES + 1)
    except OSError as error:
        raise SettingsError(f"cannot read the settings file {path}: {error.strerror}") from None
    if len(data) > MAX_SETTINGS_BYTES:
        raise SettingsError(f"{path} is over {MAX_SETTINGS_BYTES >> 20} MiB; is it really a settings file?")
    return _parse(path.absolute(), data)


@lru_cache(maxsize=16)
def _parse(path: Path, data: bytes) -> Settings | None:
    import tomllib

    shared = path.name == "pyproject.toml"
    if shared and b"groundtrace" not in data.replace(b"\0", b""):
        return None
    try:
        table = tomllib.loads(_text(data))
    except (ValueError, InputError, RecursionError) as error:
        raise SettingsError(f"{path} is not valid TOML: {error}") from None
    tool = table.get("tool")
    if isinstance(tool, dict) and "groundtrace" in tool:
        return _convert(tool["groundtrace"], str(path), str(path.parent))
    return None if shared else _convert(table, str(path), str(path.parent))


def _text(data: bytes) -> str:
    if data.startswith(GZIP_MAGIC):
        data = gunzip(data, MAX_SETTINGS_BYTES)
        if len(data) > MAX_SETTINGS_BYTES:
            raise ValueError(f"it expands to over {MAX_SETTINGS_BYTES >> 20} MiB")
    return decoded(data)


def _convert(table: Any, name: str, folder: str) -> Settings:
    try:
        _reject_unknown(table, msgspec.inspect.type_info(Settings), "")
        return msgspec.structs.replace(msgspec.convert(table, Settings), folder=folder)
    except ValueError as error:
        raise SettingsError(f"{name}: {str(error).replace('`$.', '`')}") from None


def _reject_unknown(value: Any, shape: msgspec.inspect.Type, path: str) -> None:
    kinds = msgspec.inspect
    if isinstance(shape, kinds.UnionType):
        for option in shape.types:
            _reject_unknown(value, option, path)
    elif isinstance(shape, kinds.StructType) and isinstance(value, Mapping):
        fields = {field.encode_name: field.type for field in shape.fields if path or field.name != "folder"}
        for key, item in value.items():
            place = f"{path}.{key}".lstrip(".")
            if key not in fields:
                raise ValueError(unknown_name("setting", place, list(fields), str(key)))
            _reject_unknown(item, fields[key], place)
    elif isinstance(shape, kinds.DictType) and isinstance(value, Mapping):
        for key, item in value.items():
            _reject_unknown(item, shape.value_type, f"{path}.{key}")
    elif isinstance(shape, kinds.VarTupleType | kinds.ListType) and isinstance(value, list | tuple):
        for index, item in enumerate(value):
            _reject_unknown(item, shape.item_type, f"{path}[{index}]")
    elif isinstance(shape, kinds.LiteralType) and value is not None and value not in shape.values:
        raise ValueError(f"{path} cannot be {value!r}. Valid: {', '.join(map(str, shape.values))}")


def unknown_name(kind: str, name: str, valid: list[str], last_part: str | None = None) -> str:
    """The message for a misspelt name: the likeliest fix, then every valid one."""
    close = difflib.get_close_matches((last_part or name).lower(), valid, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return f"unknown {kind} {name!r}.{hint} Valid: {', '.join(valid)}"
