import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from groundtrace.rules import RULES
from tests.cli.running import groundtrace, use_plugin


def test_version():
    assert groundtrace("--version").stdout == f"groundtrace {version('groundtrace')}\n"


def test_help_loads_no_heavy_library():
    program = "import sys; from groundtrace.cli import build_app; build_app(); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "groundtrace.cli.commands.check" in loaded
    assert not loaded & {"distributed", "fastapi", "fsspec", "openai", "rich.console", "torch", "yaml"}


def test_rules_lists_every_rule_with_the_severity_in_force():
    use_plugin("Shrug")
    with open("groundtrace.toml", "a") as settings:
        settings.write('[rules]\nwrong_record = "off"\n')
    listed = dict(line.split()[:2] for line in groundtrace("rules").stdout.splitlines() if line[:1].islower())
    assert listed.keys() >= {rule.name for rule in RULES} | {"unsupported_claim"}
    assert (listed["wrong_record"], listed["shrug"]) == ("off", "warning")


def test_a_rules_page_names_the_ignores_on_it():
    Path("groundtrace.toml").write_text('[[ignore]]\nrule = "wrong_record"\nreason = "known to the vendor"\n')
    page = groundtrace("rules", "wrong-record").stdout
    assert page.startswith("wrong_record  error\n\n")
    assert "known to the vendor" in page


def test_a_misspelt_rule():
    done = groundtrace("rules", "wrong_recrd")
    assert done.returncode == 2
    assert "Did you mean 'wrong_record'?" in done.stderr
