"""Which files a list of paths stands for."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePosixPath

from groundtrace.errors import InputError

STDIN = "-"
SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".txt", ".pb", ".binpb", ".eval", ".traj")
SKIPPED_FOLDERS = ("node_modules", "__pycache__", "__MACOSX")


_NAMES_SHOWN = 5

Notify = Callable[[str], object]


def list_inputs(paths: Iterable[str], notify: Notify | None = None) -> Iterator[str | InputError]:
    """Files and `-` as given, and the transcripts under each folder, sorted. Each comes once.

    `notify` is told, in a sentence, which of a folder's files were passed over.
    """
    seen = set()
    for path in map(os.fspath, paths):
        for item in _folder(path, notify) if path != STDIN and os.path.isdir(path) else [_file(path)]:
            if isinstance(item, InputError):
                yield item
            elif (key := os.path.abspath(item)) not in seen:
                seen.add(key)
                yield item


def is_transcript_name(relative_path: str) -> bool:
    """Whether a file found in a folder is read. A file that is named outright always is."""
    return not _is_hidden(relative_path) and relative_path.lower().removesuffix(".gz").endswith(SUFFIXES)


def report_passed_over(folder: str, relative_paths: Iterable[str], notify: Notify | None) -> None:
    """Of all the files in a folder, those that a user may have expected to be read."""
    names = sorted(name for name in relative_paths if not _is_hidden(name) and not is_transcript_name(name))
    if names and notify:
        more = f" and {len(names) - _NAMES_SHOWN:,} more" if len(names) > _NAMES_SHOWN else ""
        which = f"{len(names):,} files whose names do" if len(names) > 1 else "1 file whose name does"
        listed = ", ".join(names[:_NAMES_SHOWN]) + more
        notify(f"{folder}: passed over {which} not end as a transcript's: {listed}. Name a file to have it read")


def _is_hidden(relative_path: str) -> bool:
    return any(map(_is_skipped, PurePosixPath(relative_path.replace(os.sep, "/")).parts))


def _is_skipped(name: str) -> bool:
    return name.startswith((".", "~$")) or name in SKIPPED_FOLDERS


def _file(path: str) -> str | InputError:
    return path if path == STDIN or os.path.exists(path) else InputError("no such file or folder", path)


def _folder(path: str, notify: Notify | None) -> list[str | InputError]:
    found: list[str] = []
    others: list[str] = []
    problems: list[OSError] = []
    for folder, subfolders, names in os.walk(path, onerror=problems.append):
        subfolders[:] = [name for name in subfolders if not _is_skipped(name)]
        files = (os.path.join(folder, name) for name in names if is_transcript_name(name))
        others += [os.path.relpath(os.path.join(folder, name), path) for name in names if not is_transcript_name(name)]
        # A pipe or a socket would block the run; a dangling link is kept so that it is reported.
        found += [file for file in files if os.path.isfile(file) or not os.path.exists(file)]
    errors = [InputError(f"cannot list the folder: {problem.strerror}", problem.filename) for problem in problems]
    if not found and not errors:
        return [InputError(f"the folder holds no transcripts (files ending in {', '.join(SUFFIXES)} or .gz)", path)]
    report_passed_over(path, others, notify)
    return [*sorted(found), *errors]
