"""Finds a model's profile: the user's own measurement, else a published one."""

import json
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

import msgspec

from groundtrace.config import Settings
from groundtrace.config.recall import PROBE_FOLDER, PROFILE_NAME
from groundtrace.errors import SettingsError
from groundtrace.rules.recall.profile import PROFILE_VERSION, RecallProfile

# What hosts add to a name without changing the model: its maker, a revision, a quantisation, a file's ending.
HOST_PREFIX = r"^(?:.*/)?(?:[a-z]+\.){0,2}(?=[a-z])"
PACKAGING = r"[-_:@]v\d+(?:[.:]\d+)?|[-_:.](?:i?q\d\w*|b?fp?\d+|int\d)\b|(?<=\d)\.0\b"
RELEASE = r"[-@_](?:20\d\d-?\d\d-?\d\d|\d\d-20\d\d|\d\d-\d\d|00\d|[012]\d{3})\b"
NAME_PART = r"[a-z]+|\d+"
FILLER = "instruct chat it hf gguf awq gptq latest preview exp meta open ai versatile instant free"
MAX_NAME = 200

NameKey = tuple[tuple[str, ...], tuple[str, ...]]


def find_profile(model: str, settings: Settings) -> RecallProfile | None:
    """Raises `SettingsError` for a profile that cannot be read."""
    own = [_read(path, path.stat().st_mtime_ns) for path in _profile_files(settings)]
    exact, undated = _name_keys(model)
    return (
        next((profile for profile in own if profile.model == model), None)
        or next((profile for profile in own if _name_keys(profile.model)[0] in (exact, undated)), None)
        or _published().get(exact)
        or _published().get(undated)
    )


@lru_cache(maxsize=256)
def _name_keys(model: str) -> tuple[NameKey, NameKey]:
    """A name with and without its release date. Words may come in any order; numbers may not."""
    name = re.sub(HOST_PREFIX, "", model[-MAX_NAME:].strip().lower().replace("+", "-plus"))
    name = re.sub(r"(?<=\d)p(?=\d)", ".", re.sub(r"(?<=[a-z]-)v(?=\dp\d)", "", name))
    name = re.sub(PACKAGING, "", name).replace("ai21", "").replace("c4ai", "")

    def key(text: str) -> NameKey:
        parts = [part for part in re.findall(NAME_PART, text) if part not in FILLER.split()] or [model]
        return tuple(sorted(part for part in parts if not part.isdigit())), tuple(filter(str.isdigit, parts))

    return key(name), key(re.sub(RELEASE, "", name))


@cache
def _published() -> dict[NameKey, RecallProfile]:
    from groundtrace.rules.recall.published import published_profiles

    return {_name_keys(name)[0]: profile for name, profile in reversed(published_profiles())}


def _profile_files(settings: Settings) -> Iterator[Path]:
    for name in settings.recall.profiles:
        path = Path(settings.folder, Path(name).expanduser())
        if path.is_dir():
            yield from sorted(path.rglob(PROFILE_NAME))
        elif path.is_file():
            yield path
        else:
            raise SettingsError(f"recall.profiles names {path}, which does not exist")
    if (probes := Path(settings.folder, PROBE_FOLDER)).is_dir():
        yield from sorted(probes.glob(f"*/{PROFILE_NAME}"))


class _Versioned(msgspec.Struct):
    version: int


@lru_cache(maxsize=64)
def _read(path: Path, _changed_at: int) -> RecallProfile:
    try:
        stored = json.loads(path.read_bytes())
        if (version := msgspec.convert(stored, _Versioned).version) != PROFILE_VERSION:
            raise ValueError(f"it has version {version}, and this groundtrace reads {PROFILE_VERSION}")
        return msgspec.convert(stored, RecallProfile)
    except (OSError, ValueError, RecursionError, msgspec.MsgspecError) as error:
        raise SettingsError(
            f"cannot use the recall profile {path}: {error}. `groundtrace harness probe` writes a new one"
        ) from None
