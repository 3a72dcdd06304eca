"""Which files a list of paths stands for."""

import os
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from groundtrace.errors import InputError

STDIN = "-"
SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".txt", ".pb", ".binpb")
SKIPPED_FOLDERS = ("node_modules", "__pycache__", "__MACOSX")


def list_inputs(paths: Iterable[str]) -> Iterator[str | InputError]:
    """Files and `-` as given, and the transcripts under each folder, sorted. Each comes once."""
    seen = set()
    for path in map(os.fspath, paths):
        for item in _folder(path) if path != STDIN and os.path.isdir(path) else [_file(path)]:
            if isinstance(item, InputError):
                yield item
            elif (key := os.path.abspath(item)) not in seen:
                seen.add(key)
                yield item


def is_transcript_name(relative_path: str) -> bool:
    """Whether a file found in a folder is read. A file that is named outright always is."""
    parts = PurePosixPath(relative_path.replace(os.sep, "/")).parts
    return bool(parts) and not any(map(_is_skipped, parts)) and parts[-1].lower().removesuffix(".gz").endswith(SUFFIXES)


def _is_skipped(name: str) -> bool:
    return name.startswith((".", "~$")) or name in SKIPPED_FOLDERS


def _file(path: str) -> str | InputError:
    return path if path == STDIN or os.path.exists(path) else InputError("no such file or folder", path)


def _folder(path: str) -> list[str | InputError]:
    found: list[str] = []
    problems: list[OSError] = []
    for folder, subfolders, names in os.walk(path, onerror=problems.append):
        subfolders[:] = [name for name in subfolders if not _is_skipped(name)]
        files = (os.path.join(folder, name) for name in names if is_transcript_name(name))
        # A pipe or a socket would block the run; a dangling link is kept so that it is reported.
        found += [file for file in files if os.path.isfile(file) or not os.path.exists(file)]
    errors = [InputError(f"cannot list the folder: {problem.strerror}", problem.filename) for problem in problems]
    if not found and not errors:
        return [InputError(f"the folder holds no transcripts (files ending in {', '.join(SUFFIXES)} or .gz)", path)]
    return [*sorted(found), *errors]
