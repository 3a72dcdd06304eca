"""A folder with one input for each way of reading."""

import gzip
import json
from pathlib import Path

from tests.cli.running import invented, lookalike, parcel, write_log, write_long_log

CONVERSATIONS = 120 + 2 + 1 + 40 + 30


def write_mixed_logs(said=None):
    """`said` replaces replies of the long file, which is read in parts and has one broken line."""
    write_log("logs/a-short.jsonl", good=parcel(1), bad=invented(2))
    long = write_long_log("logs/b-long.jsonl", said=said)
    lines = long.read_text().splitlines(keepends=True)
    long.write_text("".join([*lines[:40], '{"messages": [broken\n', *lines[40:]]).removesuffix("\n"))
    Path("logs/c-pretty.json").write_text(json.dumps(lookalike(), indent=2))
    packed = write_long_log("plain", count=40).read_bytes()
    Path("logs/d-packed.jsonl.gz").write_bytes(gzip.compress(packed, compresslevel=0))
    Path("logs/e-wide.jsonl").write_text(write_long_log("plain", count=30).read_text(), "utf-16")
    return "logs"
