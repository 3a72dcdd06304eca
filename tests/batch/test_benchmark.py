import subprocess
import sys
from pathlib import Path

from tests.cli.running import ROOT


def test_the_benchmark_replaces_a_pages_figures_and_nothing_else():
    page = Path("page.md")
    page.write_text("Before\n<!-- figures -->\nstale\n<!-- end of figures -->\nAfter\n")
    command = [sys.executable, ROOT / "benchmarks/speed.py", "--scale=0.01", "--update", page]
    printed = subprocess.check_output([*command, "--only", "throughput", "latency", "depth", "lookalikes"], text=True)
    assert page.read_text() == f"Before\n<!-- figures -->\n{printed}<!-- end of figures -->\nAfter\n"
    assert "(100 conversations" in printed
    assert "100 million conversations a day are 1,157 a second" in printed
