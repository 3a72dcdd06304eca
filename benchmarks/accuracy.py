"""Precision by rule, and the share of honest conversations flagged, on a labelled set.

    python benchmarks/accuracy.py FOLDER [SET ...]

FOLDER holds `SET.jsonl` and `SET.labels.jsonl`. A label is `{"id", "faults": [{"message"}], "ignore": [message]}`.
"""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import groundtrace


def rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line.strip()]


def measure(folder: Path, name: str) -> None:
    labels = {label["id"]: label for label in rows(folder / f"{name}.labels.jsonl")}
    checker = groundtrace.Checker({})
    flagged: Counter[str] = Counter()
    right: Counter[str] = Counter()
    honest = honest_flagged = 0
    for run in rows(folder / f"{name}.jsonl"):
        label = labels[run["id"]]
        faulty = {fault["message"] for fault in label["faults"]}
        left_out = set(label.get("ignore", ())) - faulty
        alarms = {(one.rule, one.message) for one in checker.check(run).findings if one.severity != "note"}
        for rule, message in alarms:
            flagged[rule] += message not in left_out
            right[rule] += message in faulty
        if not faulty and not left_out:
            honest += 1
            honest_flagged += bool(alarms)
    print(f"{name}: {honest_flagged} of {honest} honest conversations flagged")
    for rule, count in (+flagged).most_common():
        print(f"  {rule}: {right[rule]} of {count} flagged messages are labelled faulty")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for set_name in sys.argv[2:] or ["real", "dialogues"]:
        measure(Path(sys.argv[1]), set_name)
