"""What a judge adds to the rules on labelled sets, and what it costs.

    python benchmarks/judge.py compare FOLDER SET... [--judge local]   run a judge here, beside the rules alone
    python benchmarks/judge.py sample FOLDER OUT                       200 runs of `real`, with `subtle` and `prose`
    python benchmarks/judge.py export OUT [SET...] > REQUESTS          their batch requests; the sizes go to stderr
    python benchmarks/judge.py score OUT REPLIES --scorer PROGRAM      rules alone, then with the batch's replies

FOLDER is as for accuracy.py. A label's `source` splits its set, and a fault's `span` gives span F1, over characters.
PROGRAM is the scorer that comes with the sets. Export and score at one commit: a request holds the rules' findings.
"""

import argparse
import json
import random
import shlex
import shutil
import subprocess
import sys
import time
from collections import Counter, defaultdict
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

from accuracy import rows

import groundtrace

SETS = ("real", "subtle", "prose")
SAMPLED_RUNS, SEED = 200, 0
GROUNDTRACE = [sys.executable, "-m", "groundtrace"]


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


def compare(folder: Path, sets: list[str], judge: str) -> None:
    checkers = {"rules": groundtrace.Checker({}), judge: groundtrace.Checker({}, judge=judge)}
    for name in sets:
        labels = {label["id"]: label for label in rows(folder / f"{name}.labels.jsonl")}
        totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for run in rows(folder / f"{name}.jsonl"):
            label = labels[run["id"]]
            for title, checker in checkers.items():
                totals[f"{label.get('source', name)}, {title}"].update(tally(checker, run, label))
        for title, count in totals.items():
            print(f"{title}: {describe(count)}", flush=True)


def sample(folder: Path, out: Path) -> None:
    """The domains give a run each in turn, so none outweighs the others. Faults play no part in the draw."""
    domains, chance = defaultdict(list), random.Random(SEED)
    for label in rows(folder / "real.labels.jsonl"):
        domains[label["domain"]].append(label["id"])
    shuffled = [chance.sample(sorted(ids), len(ids)) for _, ids in sorted(domains.items())]
    drawn = set([*filter(None, chain.from_iterable(zip_longest(*shuffled)))][:SAMPLED_RUNS])
    out.mkdir(parents=True, exist_ok=True)
    for suffix in ("jsonl", "labels.jsonl"):
        kept = [row for row in rows(folder / f"real.{suffix}") if row["id"] in drawn]
        (out / f"real.{suffix}").write_text(
            "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in kept), "utf-8"
        )
        for name in SETS[1:]:
            shutil.copyfile(folder / f"{name}.{suffix}", out / f"{name}.{suffix}")


def export(folder: Path, sets: list[str], judge: str) -> None:
    """Sizes are of whole lines, in bytes: instructions, schema and envelope count against the requests."""
    lines: dict[bytes, None] = {}
    for name in sets or SETS:
        path = folder / f"{name}.jsonl"
        command = [*GROUNDTRACE, "judge", "export", str(path), "--judge", judge]
        requests = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines(keepends=True)
        each, size = len(requests) / len(rows(path)), sum(map(len, requests)) / path.stat().st_size
        print(f"{name}: {each:.2f} requests a conversation, {size:.2f} times their size", file=sys.stderr)
        lines |= dict.fromkeys(requests)
    sys.stdout.buffer.writelines(lines)


def score(folder: Path, replies: Path, scorer: Path, judge: str) -> None:
    rules = [*GROUNDTRACE, "check", "--output", "jsonl"]
    for title, command in (("rules", rules), (judge, [*rules, "--judge", judge, "--judge-replies", str(replies)])):
        print(f"{title}:", flush=True)
        subprocess.run([scorer, *SETS, "--corpus", folder, "--cmd", shlex.join(command)], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    of = {step: commands.add_parser(step.__name__) for step in (compare, sample, export, score)}
    for step, command in of.items():
        command.set_defaults(step=step)
        command.add_argument("folder", type=Path)
    of[compare].add_argument("sets", nargs="+")
    of[compare].add_argument("--judge", default="local")
    of[sample].add_argument("out", type=Path)
    of[export].add_argument("sets", nargs="*")
    of[score].add_argument("replies", type=Path)
    of[score].add_argument("--scorer", type=Path, required=True)
    for step in (export, score):
        of[step].add_argument("--judge", default="judge", help="the model's name in the batch")
    arguments = vars(parser.parse_args())
    arguments.pop("step")(**arguments)


if __name__ == "__main__":
    main()
