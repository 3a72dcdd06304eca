"""Replies kept on disk, so that a repeated run costs nothing."""

import contextlib
import hashlib
import json
import os
from pathlib import Path
from typing import Any

import msgspec
from platformdirs import user_cache_path

from groundtrace.support.files import write_atomically

CACHE_VERSION = 1


def cache_home() -> Path:
    if folder := os.environ.get("GROUNDTRACE_CACHE"):
        return Path(folder)
    # Version 0.1 used this folder on every system. Where it exists, it holds replies that were paid for.
    earlier = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "groundtrace"
    return earlier if earlier.is_dir() else user_cache_path("groundtrace", appauthor=False)


class _Entry(msgspec.Struct):
    version: int
    text: str


class ReplyCache:
    """One small file a reply, named by a hash of the request. The request itself is not stored."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, request: Any) -> str | None:
        try:
            entry = msgspec.json.decode(self._path(request).read_bytes(), type=_Entry)
        except (OSError, ValueError, msgspec.DecodeError):
            return None
        return entry.text if entry.version == CACHE_VERSION else None

    def put(self, request: Any, text: str) -> None:
        path = self._path(request)
        # A full or read-only disk must not lose a reply that has been paid for.
        with contextlib.suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            # The file is private to the user, since replies quote transcripts.
            write_atomically(path, msgspec.json.encode(_Entry(CACHE_VERSION, text)), private=True)

    def _path(self, request: Any) -> Path:
        digest = hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()
        return self._folder / digest[:2] / f"{digest[2:]}.json"
