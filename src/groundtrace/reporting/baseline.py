"""A baseline: the findings that are already known, so that CI fails on new ones only."""

import json
from pathlib import Path
from typing import Any

from msgspec.structs import asdict, replace

from groundtrace.errors import InputError
from groundtrace.findings import Report
from groundtrace.formats.files import decode_text
from groundtrace.reporting.first_baseline import FirstBaseline
from groundtrace.support.files import write_atomically

BASELINE_VERSION = 2
HOW_TO_MAKE_ONE = "make one with --write-baseline"


class NewFindings(Report, frozen=True):
    """A report without the findings that a baseline holds."""

    baselined: int = 0

    def to_dict(self) -> dict[str, Any]:
        return Report.to_dict(self) | ({"baselined": self.baselined} if self.baselined else {})


def read_baseline(path: Path) -> frozenset[str]:
    """The fingerprints in a baseline file. Those of version 1 come as a `FirstBaseline`."""
    try:
        stored = json.loads(decode_text(path.read_bytes(), str(path)))
    except OSError as error:
        raise InputError(f"cannot read this baseline ({error.strerror}); {HOW_TO_MAKE_ONE}", str(path)) from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"not a baseline, for it is not JSON ({error}); {HOW_TO_MAKE_ONE}", str(path)) from None
    version = stored.get("baseline_version") if isinstance(stored, dict) else None
    if version is None:
        raise InputError(f"not a baseline, for it has no baseline_version; {HOW_TO_MAKE_ONE}", str(path))
    if version not in (1, BASELINE_VERSION):
        cause = f"baseline version {version!r} is unknown; this groundtrace reads up to {BASELINE_VERSION}. Upgrade it"
        raise InputError(cause, str(path))
    entries = stored.get("findings")
    if not isinstance(entries, list):
        raise InputError(f"the baseline has no list of findings; {HOW_TO_MAKE_ONE}", str(path))
    for number, entry in enumerate(entries, 1):
        if not (isinstance(entry, dict) and isinstance(entry.get("fingerprint"), str) and entry["fingerprint"]):
            raise InputError(f"finding {number} of the baseline has no fingerprint; remove it", str(path))
    return FirstBaseline.of(entries) if version == 1 else frozenset(entry["fingerprint"] for entry in entries)


def needs_conversations(known: frozenset[str]) -> bool:
    """Whether `without_known` has to find the conversation in a report."""
    return isinstance(known, FirstBaseline)


def without_known(report: Report, known: frozenset[str]) -> Report:
    moved = known.moved_in(report) if isinstance(known, FirstBaseline) else []
    new = tuple(finding for finding in report.findings if finding.fingerprint not in known and finding not in moved)
    if len(new) == len(report.findings):
        return report
    return NewFindings(**asdict(replace(report, findings=new)), baselined=len(report.findings) - len(new))


class BaselineWriter:
    """Collects a run's errors and warnings, each with its place for whoever reviews the file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._entries: dict[str, tuple[str, int, str]] = {}
        if not path.parent.is_dir():
            raise InputError(f"cannot write the baseline: there is no folder {path.parent}", str(path))
        # `--write-baseline logs/*.jsonl` would otherwise replace the first log.
        if path.exists() and (not path.is_file() or path.stat().st_size):
            try:
                read_baseline(path)
            except InputError:
                cause = "will not replace this, as it is not a baseline that this version reads; name another file"
                raise InputError(cause, str(path)) from None

    def add(self, report: Report) -> None:
        for finding in report.findings:
            if finding.severity != "note":
                self._entries.setdefault(finding.fingerprint, (report.id, finding.message, finding.rule))

    def write(self) -> int:
        """Replace the file, sorted and one finding a line so that it diffs well. Returns how many it holds."""
        lines = [
            json.dumps({"fingerprint": fingerprint, "id": name, "message": message, "rule": rule})
            for fingerprint, (name, message, rule) in sorted(self._entries.items(), key=lambda pair: pair[::-1])
        ]
        findings = ",".join(f"\n  {line}" for line in lines)
        text = f'{{"baseline_version": {BASELINE_VERSION}, "findings": [{findings}\n]}}\n'
        try:
            write_atomically(self.path, text.encode())
        except OSError as error:
            raise InputError(f"cannot write the baseline: {error.strerror}", str(self.path)) from None
        return len(lines)
