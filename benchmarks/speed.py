"""Measures groundtrace against each of its speed targets, and prints the table of docs/performance.md."""

import argparse
import filecmp
import json
import math
import os
import platform
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
PEERS = ("agentguard-eval", "corroborate")
GROUNDTRACE = (sys.executable, "-m", "groundtrace")
RSS_UNIT = 1 if sys.platform == "darwin" else 1024
MEGABYTE = 10**6
CONVERSATIONS_A_DAY = 100_000_000
SECONDS_A_DAY = 86_400
FLAT_MEMORY = 1.2
PARALLEL_COPIES = 5
FIGURES = re.compile(r"(?<=<!-- figures -->\n).*(?=<!-- end of figures -->)", re.DOTALL)


class Run(NamedTuple):
    seconds: float
    peak_bytes: int
    output: Path


class Row(NamedTuple):
    work: str
    measured: str
    target: str = ""
    met: bool | None = None

    def __str__(self) -> str:
        verdict = {True: "yes", False: "**no**", None: ""}[self.met]
        return f"| {self.work} | {self.measured} | {self.target} | {verdict} |"


@dataclass
class Bench:
    corpus: Path
    peers_python: str | None
    scratch: Path
    scale: float
    notes: list[str] = field(default_factory=list)

    def run(self, *command: object, passing: tuple[int, ...] = (0,)) -> Run:
        """One process from start to end, in a folder with no settings. Its stdout goes to a file."""
        # A child's peak memory starts at its parent's, so this process never holds a workload.
        with tempfile.NamedTemporaryFile(dir=self.scratch, suffix=".jsonl", delete=False) as output:
            started = time.perf_counter()
            process = subprocess.Popen(list(map(str, command)), stdout=output, cwd=self.scratch)
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in passing:
            raise SystemExit(f"{' '.join(map(str, command))} ended with status {process.returncode}")
        return Run(seconds, usage.ru_maxrss * RSS_UNIT, Path(output.name))

    def check(self, path: Path, jobs: int = 1) -> Run:
        return self.run(
            *GROUNDTRACE, "check", "--output=jsonl", "--no-progress", f"--jobs={jobs}", path, passing=(0, 1)
        )

    def probe(self, *arguments: object) -> dict[str, float]:
        figures: dict[str, float] = json.loads(
            self.run(sys.executable, HERE / "probes.py", *arguments).output.read_text()
        )
        return figures

    def workload(self, kind: str, size: int) -> Path:
        return self.run(sys.executable, HERE / "workloads.py", kind, size).output

    def sized(self, size: int) -> int:
        return max(round(size * self.scale / 10), 10) * 10


def throughput(bench: Bench) -> Iterator[Row]:
    runs = sorted(bench.check(bench.corpus) for _ in range(3))
    ours, size = runs[1].seconds, bench.corpus.stat().st_size
    with runs[1].output.open("rb") as lines:
        count = sum(1 for _ in lines)
    work = f"{bench.corpus.name} ({count:,} conversations, {size / MEGABYTE:.1f} MB), one core, whole process"
    yield Row(work, f"{ours:.2f} s")
    if bench.peers_python:
        peers = {peer: bench.run(bench.peers_python, HERE / "peers.py", peer, bench.corpus).seconds for peer in PEERS}
        yield from (Row(f"the same with {peer}", f"{seconds:.2f} s") for peer, seconds in peers.items())
        ratio = min(peers.values()) / ours
        yield Row("speed against the faster peer", f"{ratio:.1f}×", "≥ 4×", ratio >= 4)
    needed, rate = CONVERSATIONS_A_DAY / SECONDS_A_DAY, count / ours
    bench.notes.append(
        f"100 million conversations a day are {needed:,.0f} a second. At {size / count / 1000:.1f} kB each, one core "
        f"checks {rate:,.0f} a second, so they need {needed:,.0f} / {rate:,.0f} = {needed / rate:.1f}, that is "
        f"**{math.ceil(needed / rate)} cores** kept busy all day, reading {needed * size / count / MEGABYTE:.0f} MB/s."
    )


def latency(bench: Bench) -> Iterator[Row]:
    took = bench.probe("latency", bench.corpus)
    median, p99 = 1000 * took["median"], 1000 * took["p99"]
    yield Row(f"`Session.add` of a reply, median of {took['n']:,.0f}", f"{median:.2f} ms", "≤ 1 ms", median <= 1)
    yield Row("the same, 99th percentile", f"{p99:.2f} ms", "≤ 10 ms", p99 <= 10)


def depth(bench: Bench) -> Iterator[Row]:
    turns = bench.sized(1000)
    took = bench.probe("depth", 10, turns, 7)
    ratio = took["deep"] / took["shallow"]
    measured = f"{1000 * took['shallow']:.2f} → {1000 * took['deep']:.2f} ms, {ratio:.1f}×"
    yield Row(f"the same reply at turn 10 → {turns:,}", measured, "≤ 2×", ratio <= 2)


def growth(bench: Bench, kind: str, size: int, work: str) -> Iterator[Row]:
    small_input = bench.workload(kind, size // 10)
    small = sorted((bench.probe("cost", small_input) for _ in range(3)), key=lambda cost: cost["seconds"])[1]
    large = bench.probe("cost", bench.workload(kind, size))
    for name, key, unit, divisor in (("time", "seconds", "s", 1), ("memory", "bytes", "MB", MEGABYTE)):
        ratio = large[key] / small[key] if small[key] else math.inf
        measured = f"{small[key] / divisor:.2f} → {large[key] / divisor:.2f} {unit}, {ratio:.1f}×"
        yield Row(f"{work.format(f'{size // 10:,} → {size:,}')}: {name}", measured, "≤ 12×", ratio <= 12)


def length(bench: Bench) -> Iterator[Row]:
    return growth(bench, "long", bench.sized(2_000_000), "one conversation of {} tokens")


def lookalikes(bench: Bench) -> Iterator[Row]:
    return growth(bench, "lookalikes", bench.sized(100_000), "one result of {} look-alike records")


def lines(bench: Bench) -> Iterator[Row]:
    return growth(bench, "lines", bench.sized(6000), "one reply of {} lines")


def footprint(bench: Bench) -> Iterator[Row]:
    path = bench.workload("lookalikes", bench.sized(100_000))
    size = path.stat().st_size
    ratio = bench.probe("cost", path)["bytes"] / size
    yield Row(f"memory for a result of {size / MEGABYTE:.1f} MB", f"{ratio:.0f}× its size", "≤ 25×", ratio <= 25)


def volume(bench: Bench) -> Iterator[Row]:
    count = bench.sized(10_000)
    few, many = (bench.check(bench.workload("many", size)) for size in (count // 10, count))
    work, slower, larger = (
        f"{count // 10:,} → {count:,} conversations",
        many.seconds / few.seconds,
        many.peak_bytes / few.peak_bytes,
    )
    yield Row(f"{work}: time", f"{few.seconds:.2f} → {many.seconds:.2f} s, {slower:.1f}×", "≤ 11×", slower <= 11)
    measured = f"{few.peak_bytes / MEGABYTE:.0f} → {many.peak_bytes / MEGABYTE:.0f} MB, {larger:.2f}×"
    yield Row(f"{work}: peak memory", measured, f"flat (≤ {FLAT_MEMORY}×)", larger <= FLAT_MEMORY)


def parallel(bench: Bench) -> Iterator[Row]:
    path = bench.scratch / "copies.jsonl"
    with path.open("wb") as copies:
        for _ in range(PARALLEL_COPIES):
            with bench.corpus.open("rb") as lines:
                copies.writelines(line.rstrip(b"\n") + b"\n" for line in lines)
    for source, name in ((bench.corpus, "the corpus"), (path, f"the corpus {PARALLEL_COPIES} times over")):
        one, two = bench.check(source), bench.check(source, jobs=2)
        if not filecmp.cmp(one.output, two.output, shallow=False):
            raise SystemExit("--jobs 2 gave other output than --jobs 1")
        ratio = one.seconds / two.seconds
        measured = f"{one.seconds:.2f} → {two.seconds:.2f} s, {ratio:.2f}×"
        yield Row(f"`--jobs 1` → `--jobs 2`, on {name}", measured, "≥ 1.7×", ratio >= 1.7)


def start(bench: Bench) -> Iterator[Row]:
    for work, command, limit in (
        ("import groundtrace", (sys.executable, "-c", "import groundtrace"), 150),
        ("groundtrace --help", (*GROUNDTRACE, "--help"), 300),
    ):
        took = 1000 * statistics.median(bench.run(*command).seconds for _ in range(9))
        yield Row(f"`{work}`, whole process", f"{took:.0f} ms", f"≤ {limit} ms", took <= limit)


MEASURES = {
    measure.__name__: measure
    for measure in (throughput, latency, depth, length, lookalikes, lines, footprint, volume, parallel, start)
}


def hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", cpuinfo.read_text()) if cpuinfo.exists() else None
    processor = named[1] if named else platform.processor() or platform.machine()
    return f"{processor}, {os.cpu_count()} cores, {platform.system()}, Python {platform.python_version()}"


def figures(bench: Bench, names: list[str]) -> Iterator[str]:
    yield f"Measured on {hardware()}. The load average beforehand was {os.getloadavg()[0]:.1f}."
    yield "\n| work | measured | target | met |\n|---|---|---|---|"
    for name in names:
        yield from map(str, MEASURES[name](bench))
    yield from (f"\n{note}" for note in bench.notes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="?", help='JSON Lines of {"id", "messages"}; default: synthetic')
    parser.add_argument("--peers", metavar="PYTHON", help="the interpreter of an environment that holds the peers")
    parser.add_argument("--only", nargs="+", choices=MEASURES, default=list(MEASURES))
    parser.add_argument("--scale", type=float, default=1.0, help="shrink or grow the synthetic workloads")
    parser.add_argument("--update", type=Path, metavar="PAGE", help="also replace the figures in this Markdown page")
    options = parser.parse_args()
    if options.corpus and not options.corpus.is_file():
        parser.error(f"there is no file {options.corpus}")
    if options.update and not FIGURES.search(options.update.read_text("utf-8")):
        parser.error(f"{options.update} has no <!-- figures --> and <!-- end of figures --> lines")
    lines = []
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(
            Path(scratch, "synthetic.jsonl"),
            options.peers and os.path.abspath(options.peers),
            Path(scratch),
            options.scale,
        )
        if options.corpus:
            bench.corpus = options.corpus.resolve()
        else:
            bench.workload("many", bench.sized(2000)).rename(bench.corpus)
        for line in figures(bench, options.only):
            print(line, flush=True)
            lines.append(line + "\n")
    if options.update:
        options.update.write_text(FIGURES.sub(lambda _: "".join(lines), options.update.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    main()
