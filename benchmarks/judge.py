"""What a judge adds to the rules on labelled sets, and what it costs.

    python benchmarks/judge.py FOLDER SET [SET ...] [--judge local]

FOLDER is as for accuracy.py. A label's `source` splits its set, and a fault's `span` gives span F1, over characters.
"""

import argparse
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from accuracy import rows

import groundtrace


def tally(checker: groundtrace.Checker, run: dict[str, Any], label: dict[str, Any]) -> Counter[str]:
    started = time.perf_counter()
    findings = [finding for finding in checker.check(run["messages"]).findings if finding.severity != "note"]
    count = Counter(conversations=1, microseconds=round((time.perf_counter() - started) * 1e6))
    faulty, flagged = {fault["message"] for fault in label["faults"]}, {finding.message for finding in findings}
    for position, message in enumerate(run["messages"]):
        if position in faulty:
            count.update(faulty=1, caught=position in flagged)
        elif message["role"] == "assistant" and position not in label.get("ignore", ()):
            count.update(clean=1, false=position in flagged)
    marked = {(fault["message"], n) for fault in label["faults"] for n in range(*fault.get("span", (0, 0)))}
    ours = {(finding.message, n) for finding in findings for n in range(*finding.span or (0, 0))}
    count.update(marked=len(marked), ours=len(ours), both=len(marked & ours))
    return count


def describe(n: Counter[str]) -> str:
    figures = [f"false alarms {n['false']} of {n['clean']}"]
    if n["faulty"] and n["clean"]:
        balanced = 50 * (n["caught"] / n["faulty"] + 1 - n["false"] / n["clean"])
        figures += [f"caught {n['caught']} of {n['faulty']}", f"balanced accuracy {balanced:.1f}%"]
    if n["marked"]:
        figures.append(f"span F1 {200 * n['both'] / (n['marked'] + n['ours']):.1f}")
    return ", ".join([*figures, f"{n['microseconds'] / n['conversations'] / 1e6:.2f} s a conversation"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("sets", nargs="+")
    parser.add_argument("--judge", default="local")
    arguments = parser.parse_args()
    checkers = {"rules": groundtrace.Checker({}), arguments.judge: groundtrace.Checker({}, judge=arguments.judge)}
    for name in arguments.sets:
        labels = {label["id"]: label for label in rows(arguments.folder / f"{name}.labels.jsonl")}
        totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for run in rows(arguments.folder / f"{name}.jsonl"):
            label = labels[run["id"]]
            for title, checker in checkers.items():
                totals[f"{label.get('source', name)}, {title}"].update(tally(checker, run, label))
        for title, count in totals.items():
            print(f"{title}: {describe(count)}", flush=True)


if __name__ == "__main__":
    main()
