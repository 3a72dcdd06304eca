"""A baseline of version 0.1.0 goes on silencing its faults after their findings have moved, and no others."""

import json
from pathlib import Path

import pytest
from msgspec.structs import replace

from groundtrace.findings import Finding, Report, Source
from groundtrace.formats import read_paths
from groundtrace.reporting.baseline import read_baseline, without_known
from groundtrace.rules import RULES
from tests.cli.running import groundtrace, results, spawned
from tests.released.moving import NEW_FAULT

EMPTY_LIST = Source(2, "list_trips", "result", "[]")


def left(name, *findings, edit=lambda conversation: conversation):
    """The words of those (rule, words) findings on a conversation's last turn that the baseline does not hold."""
    conversation = edit(next(one for one in read_paths(["log.jsonl"]) if one.id == name))
    index = max(at for at, message in enumerate(conversation.messages) if message.role == "assistant")
    text, made = conversation.messages[index].text, []
    for rule, words in findings:
        span = (text.index(words), text.index(words) + len(words)) if text else None
        source = EMPTY_LIST if rule == "no_data_claim" else None
        made.append(Finding(rule, "warning", index, span, words, "", f"new {words}", source, {"field": "moved"}))
    report = Report(conversation.id, tuple(made), conversation=conversation)
    return [finding.text for finding in without_known(report, read_baseline(Path("baseline.json"))).findings]


def with_reply(old, new):
    def edit(conversation):
        *history, last = conversation.messages
        return replace(conversation, messages=(*history, replace(last, text=last.text.replace(old, new))))

    return edit


@pytest.mark.parametrize(
    ("name", "rule", "words"),
    [
        ("value", "unsupported_value", "9310044"),
        ("value", "no_data_claim", "Tracking code:** ZX-9310044"),
        ("field", "contradicted_value", "gift"),
        ("field", "unsupported_claim", "Good news: order A-88213 is gift wrapped, as you like it."),
        ("record", "contradicted_value", "The total of order A-88213 is $77.15"),
        ("action", "phantom_action", "cancelled"),
        ("argument", "invented_argument", "550192"),
        ("argument", "invalid_call", "CC-550192"),
        ("empty", "no_data_claim", "$412.50"),
    ],
)
def test_the_same_fault_in_another_form(name, rule, words):
    assert left(name, (rule, words)) == []


@pytest.mark.parametrize(
    ("name", "rule", "words"),
    [
        ("value", "unsupported_value", "van"),
        ("field", "contradicted_value", "as you like it"),
        ("record", "wrong_record", "A-88213"),
        ("action", "contradicted_value", "no cost"),
        ("action", "phantom_action", "Goodbye"),
        ("argument", "invented_argument", "asked"),
        ("argument", "invalid_call", '{"card_id": "CC-550192"}'),
        ("empty", "wrong_arithmetic", "$412.50"),
        ("honest", "contradicted_value", "shipped"),
    ],
)
def test_another_fault_in_the_same_message(name, rule, words):
    assert left(name, (rule, words)) == [words]


def test_another_rules_finding_inside_one_that_still_stands():
    assert left("field", ("contradicted_value", "gift wrapped"), ("wrong_record", "A-88213")) == ["A-88213"]


def test_one_finding_that_became_two():
    assert left("empty", ("no_data_claim", "TP-4471"), ("no_data_claim", "$412.50")) == []


def test_a_regenerated_log_has_another_fault_at_the_same_place():
    assert left("record", ("wrong_record", "$77.51"), edit=with_reply("$77.15", "$77.51")) == ["$77.51"]


def test_a_conversation_under_another_id():
    assert left("action", ("phantom_action", "cancelled"), edit=lambda one: replace(one, id="other.jsonl:5")) == []


def test_a_deleted_line_brings_its_finding_back():
    lines = Path("baseline.json").read_text().splitlines()
    Path("baseline.json").write_text("\n".join(line for line in lines if "phantom_action" not in line))
    assert left("action", ("phantom_action", "cancelled")) == ["cancelled"]


@pytest.fixture
def moved_rules():
    off = "".join(f'{rule.name} = "off"\n' for rule in RULES)
    Path("groundtrace.toml").write_text(f'plugins = ["tests.released.moving:Moving"]\n[rules]\n{off}')


@pytest.mark.parametrize("options", [[], ["--jobs=2"], ["--out=kept"]])
def test_the_command(options, moved_rules):
    reports = results(spawned("check", "log.jsonl", "--baseline=baseline.json", "--output=jsonl", *options))
    assert [finding["text"] for report in reports for finding in report["findings"]] == [NEW_FAULT]
    assert sum(report.get("baselined", 0) for report in reports) == 6


def test_writing_it_again_gives_version_2(moved_rules):
    assert groundtrace("check", "log.jsonl", "--write-baseline=baseline.json").returncode == 0
    assert json.loads(Path("baseline.json").read_text())["baseline_version"] == 2
    assert groundtrace("check", "log.jsonl", "--baseline=baseline.json").returncode == 0
