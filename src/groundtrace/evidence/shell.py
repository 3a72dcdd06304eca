"""A shell line's commands, what each is for, and which of them the output says went wrong."""

import re
from functools import lru_cache

from msgspec import Struct

from groundtrace.values.words import word_set, words

_JOINT = re.compile(r"""'[^']*'|"(?:[^"\\]|\\.)*"|(&&|\|\||[;|\n])""")
_ERROR_LINE = re.compile(r"^.{0,40}?(?:\b(?:error|fatal|ERR!?)\b ?[:!]|\[rejected\]|command not found).{0,300}", re.M)
_READING = word_set(
    "cat ls grep rg find head tail wc pwd cd which less tree stat du df ps diff status log show get describe list open "
    "search scroll goto sort uniq awk jq"
)
_PREFIXES = word_set("sudo time env npx uv poetry run exec")
_CHECKS = {
    "tests": word_set("test tests pytest unittest jest vitest mocha rspec phpunit tox nox ctest spec check verify ci"),
    "lint": word_set("lint ruff flake pylint eslint clippy rubocop vet commit check ci"),
    "types": word_set("mypy pyright tsc typecheck type build lint check ci"),
    "build": word_set("build compile make tsc gcc javac mvn gradle gradlew install package webpack test ci"),
}
CHECKERS = {name: kind for kind in ("lint", "types") for name in _CHECKS[kind] - _CHECKS["tests"] - _CHECKS["build"]}
_FAILURES = re.compile(
    r"^.{0,200}?(?:\b[1-9]\d* (?:tests? )?(?:failed|failing|failures?|errors?\b(?= in \d|\.?$| \())"
    r"|\b(?:failures|failed)[:=] ?[1-9]|test result: FAILED|BUILD FAIL).{0,200}|^(?:FAILED|FAIL|--- FAIL)\b.{0,200}",
    re.MULTILINE,
)
_PASSES = re.compile(
    r"\b\d+ (?:tests? )?(?:passed|passing)|^Ran \d+ tests?|^ok +\S|^PASS\b|test result: ok|\b0 failures|Failures: 0"
    r"|tests passed",
    re.MULTILINE | re.IGNORECASE,
)
_PASSES_LATER = re.compile(r"^=* ?\d+ passed\b(?!.*fail)", re.MULTILINE)
_TAIL = 4000


class Command(Struct, frozen=True):
    text: str
    words: tuple[str, ...]
    """The program and its subcommands."""
    is_chained: bool
    """Whether it runs only if the one before succeeded."""
    is_piped: bool

    @property
    def only_reads(self) -> bool:
        return ">" not in self.text and not _READING.isdisjoint(self.words[:2]) and "-delete" not in self.text


@lru_cache(maxsize=256)
def commands_in(line: str) -> tuple[Command, ...]:
    """What follows the first line of a here-document or an editor's command is its input."""
    first = line.partition("\n")[0]
    line = first if "<<" in first or (not first.rstrip().endswith(("&&", "\\", ";")) and len(line) > 400) else line
    found, start, joint = [], 0, ""
    for match in [*(one for one in _JOINT.finditer(line) if one[1]), None]:
        text = line[start : match.start() if match else len(line)].strip()
        plain = [part for part in text.split()[:8] if part[0] not in "'\"" and "=" not in part]
        if named := tuple(word for word in words(" ".join(plain)) if word not in _PREFIXES and len(word) > 1):
            found.append(Command(text, named[:6], joint == "&&", joint == "|"))
        start, joint = (match.end(), match[1]) if match else (start, "")
    return tuple(found)


def error_lines(output: str) -> list[str]:
    return _ERROR_LINE.findall(output[-_TAIL:])


def checks_run_by(names: tuple[str, ...]) -> frozenset[str]:
    """The kinds of check that a command or a tool with these words may run."""
    return frozenset(kind for kind, cues in _CHECKS.items() if not cues.isdisjoint(names))


def failure_line(output: str) -> str | None:
    """The line that says that tests failed, unless a later summary says that they pass."""
    text = output[-_TAIL:].replace("\\n", "\n")
    failures = list(_FAILURES.finditer(text))
    return None if not failures or _PASSES_LATER.search(text, failures[-1].end()) else failures[-1][0].strip(" =")


def reports_passes(output: str) -> bool:
    return bool(_PASSES.search(output[-_TAIL:].replace("\\n", "\n")))
