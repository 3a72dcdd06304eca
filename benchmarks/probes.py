"""Measurements made inside a process. Each runs in a new one, so that none warms a cache or a heap for another.

python probes.py NAME ARGUMENT...
"""

import json
import random
import resource
import statistics
import sys
import time
from itertools import chain, islice
from pathlib import Path

import workloads

import groundtrace

# getrusage counts bytes on macOS and kibibytes elsewhere.
RSS_UNIT = 1 if sys.platform == "darwin" else 1024


def warm_checker() -> groundtrace.Checker:
    """Default settings, with the imports and patterns that load on first use already loaded."""
    checker = groundtrace.Checker({})
    checker.check([workloads.SYSTEM, *workloads.turn(workloads.order(random.Random(1), 1234), faulty=True)])
    checker.check(workloads.lookalike_conversation(10))
    return checker


def timed_add(session: groundtrace.Session, message: workloads.Message) -> float:
    started = time.perf_counter()
    session.add(message)
    return time.perf_counter() - started


def latency(corpus: str) -> dict[str, float]:
    """`Session.add` of every reply in the corpus."""
    checker, seconds = warm_checker(), []
    with open(corpus, encoding="utf-8") as file:
        for line in filter(str.strip, file):
            session = checker.session()
            for message in json.loads(line)["messages"]:
                took = timed_add(session, message)
                if message["role"] == "assistant" and message.get("content"):
                    seconds.append(took)
    return {"median": statistics.median(seconds), "p99": statistics.quantiles(seconds, n=100)[98], "n": len(seconds)}


def depth(shallow: str, deep: str, repeats: str) -> dict[str, float]:
    """The same reply at two depths. Each repeat has a reply of its own, first seen in the deep session."""
    checker = warm_checker()
    seconds: dict[str, list[float]] = {deep: [], shallow: []}
    for seed in range(int(repeats)):
        *lead_up, reply = workloads.turn(workloads.order(random.Random(seed), 500_000 + seed))
        for turns, times in seconds.items():
            session = checker.session()
            for message in chain([workloads.SYSTEM], *islice(workloads.turns(seed), int(turns) - 1), lead_up):
                session.add(message)
            times.append(timed_add(session, reply))
    return {"shallow": statistics.median(seconds[shallow]), "deep": statistics.median(seconds[deep])}


def cost(path: str) -> dict[str, float]:
    """CPU time and added peak memory of reading and checking one conversation."""
    checker = warm_checker()
    before, started = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
    report = checker.check(json.loads(Path(path).read_bytes()))
    seconds = time.process_time() - started
    if crashed := [item for item in report.unchecked if item.crashed]:
        raise SystemExit(f"a rule crashed, so the time means nothing: {crashed[0].reason}")
    return {"seconds": seconds, "bytes": (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) * RSS_UNIT}


if __name__ == "__main__":
    print(json.dumps({"latency": latency, "depth": depth, "cost": cost}[sys.argv[1]](*sys.argv[2:])))
