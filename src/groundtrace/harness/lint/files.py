"""Finds the files to lint, and lints one."""

import io
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import BinaryIO

from groundtrace.errors import InputError
from groundtrace.formats import read_stream
from groundtrace.formats.encodings import utf8_chunks
from groundtrace.formats.inputs import SKIPPED_FOLDERS, STDIN
from groundtrace.harness.files import JSON_SUFFIXES, opened, read_text, suffix_of
from groundtrace.harness.lint.data_source import json_prompts, yaml_prompts
from groundtrace.harness.lint.findings import FileResult, LintFinding
from groundtrace.harness.lint.prompt import Prompt, SourceText, blanked
from groundtrace.harness.lint.python_source import python_prompts
from groundtrace.harness.lint.rules import is_foreign, problems_in
from groundtrace.harness.lint.suppression import MARKER, Suppressions
from groundtrace.harness.lint.text_source import TEMPLATE_SUFFIXES, text_prompt
from groundtrace.harness.lint.transcripts import lint_log, locate

YAML_SUFFIXES = (".yaml", ".yml")
OTHER_LOG_SUFFIXES = (".pb", ".binpb", ".csv", ".tsv")
SUFFIXES = (".txt", ".md", ".markdown", ".py", *TEMPLATE_SUFFIXES, *YAML_SUFFIXES, *JSON_SUFFIXES)
ABOUT_THE_PROJECT = re.compile(r"(?:readme|changelog|contributing|licen[cs]e|notice|requirements)\b", re.IGNORECASE)
OPENS_AS_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"')
MIN_WORDS = 3


def lint_paths(paths: Iterable[str]) -> Iterator[FileResult]:
    seen = set()
    for given in paths:
        is_folder = given != STDIN and os.path.isdir(given)
        for path in _walk(given) if is_folder else [given]:
            if isinstance(path, InputError):
                yield FileResult(errors=[path])
            elif os.path.abspath(path) not in seen:
                seen.add(os.path.abspath(path))
                try:
                    yield _lint_file(path, was_named=not is_folder)
                except InputError as error:
                    yield FileResult(errors=[error])


def _walk(top: str) -> list[str | InputError]:
    found: list[str] = []
    problems: list[OSError] = []
    for folder, subfolders, names in os.walk(top, onerror=problems.append):
        subfolders[:] = [name for name in subfolders if not _is_skipped(folder, name)]
        wanted = (name for name in names if suffix_of(name) in SUFFIXES and not _is_skipped(folder, name))
        paths = (os.path.join(folder, name) for name in wanted if not ABOUT_THE_PROJECT.match(name))
        found += filter(os.path.isfile, paths)
    errors = [InputError(f"cannot list the folder: {problem.strerror}", problem.filename) for problem in problems]
    return [*sorted(found), *errors] or [InputError(f"the folder holds no file ending in {', '.join(SUFFIXES)}", top)]


def _is_skipped(folder: str, name: str) -> bool:
    is_environment = os.path.exists(os.path.join(folder, name, "pyvenv.cfg"))
    return name.startswith(".") or name in SKIPPED_FOLDERS or is_environment


def _lint_file(path: str, was_named: bool) -> FileResult:
    suffix = suffix_of(path)
    is_stream = suffix in JSON_SUFFIXES + OTHER_LOG_SUFFIXES and os.path.isfile(path)
    if is_stream and (log := _lint_as_log(partial(opened, path), path)):
        return log
    if suffix in OTHER_LOG_SUFFIXES:
        raise InputError("holds no conversation; `groundtrace show` says why", path)
    source = SourceText(text := read_text(path))
    if not text.strip() and (was_named or (text_prompt(text, path, was_named).is_declared and suffix != ".py")):
        raise InputError("is empty, so there is no prompt to lint", path)
    if suffix == ".py":
        return _lint(python_prompts(source, path), source, path)
    if suffix in YAML_SUFFIXES:
        return _lint(yaml_prompts(text, path), source, path)
    if suffix in JSON_SUFFIXES or (suffix not in SUFFIXES and OPENS_AS_JSON.match(text)):
        log = None if is_stream else _lint_as_log(lambda: nullcontext(io.BytesIO(text.encode())), path)
        return log or _lint(json_prompts(text, path), source, path)
    # Named outright, a text full of thoughts and actions is more likely a prompt with examples than a log.
    if suffix == ".txt" and not was_named and (log := _lint_as_log(partial(opened, path), path)):
        return log
    if "\0" in text:
        raise InputError("not a text file", path)
    return _lint([text_prompt(text, path, was_named)], source, path)


def _lint_as_log(open_file: Callable[[], AbstractContextManager[BinaryIO]], path: str) -> FileResult | None:
    with open_file() as file:
        result = lint_log(read_stream(file, path), path)
    if result and result.findings and suffix_of(path) not in OTHER_LOG_SUFFIXES:
        with open_file() as file:
            locate(result.findings, _lines(utf8_chunks(file)))
    return result


def _lines(chunks: Iterable[bytes]) -> Iterator[str]:
    unfinished: list[bytes] = []
    for chunk in chunks:
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            yield b"".join([*unfinished, end]).decode(errors="replace")
            unfinished = []
        unfinished.append(rest)
    yield b"".join(unfinished).decode(errors="replace")


def _lint(prompts: list[Prompt], source: SourceText, path: str) -> FileResult:
    result, suppressions = FileResult(), Suppressions(source)
    found: dict[tuple[int, str], LintFinding | None] = {}
    for prompt in prompts:
        text = blanked(MARKER, prompt.text)
        if is_foreign(text):
            result.foreign += prompt.is_declared
            continue
        if len(text.split(None, MIN_WORDS)) < MIN_WORDS:
            continue
        problems = problems_in(text, prompt.is_declared, prompt.has_tools)
        result.prompts += problems is not None
        for problem in problems or ():
            start, end = problem.span
            first, last = prompt.place_of(start, source), prompt.place_of(end - 1, source)
            finding = LintFinding.of(problem, text[start:end], path, *source.line_and_column(first))
            found[first, problem.rule] = None if suppressions.covers(problem.rule, first, last, prompt) else finding
    result.findings = list(filter(None, (found[key] for key in sorted(found))))
    result.suppressed = len(found) - len(result.findings)
    return result
