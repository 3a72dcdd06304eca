"""Conversations that do not fit the judge's context."""

import random
import re

import pytest

from groundtrace.conversation import Conversation, Message, ToolCall
from groundtrace.findings import Finding, Report
from groundtrace.judges import TurnJudge, judge_report, load_judge
from groundtrace.judges.questions import Case
from groundtrace.judges.tokens import size
from tests.judges import fake_server
from tests.judges.answering import NOTHING, fault, fit, says
from tests.judges.fake_server import FakeServer, failure


def turn(number, rows=40, said="I have listed them."):
    listing = "\n".join(f"crate {number}-{row}: depot north, weight {row} kg" for row in range(rows))
    calling = Message("assistant", calls=(ToolCall("crates", {"page": number}),))
    return [Message("user", f"List page {number}."), calling, Message("tool", listing), Message("assistant", said)]


RULE = "Fragile porcelain is never insured."
LONG = Conversation(
    "c",
    (
        Message("system", "Be brief.\n" * 300 + RULE),
        *(message for number in range(30) for message in turn(number)),
        *turn(30, said="Fragile porcelain is insured."),
    ),
)
AGENTS = [index for index, message in enumerate(LONG.messages) if message.role == "assistant"]


def asked(prompt):
    return [int(index) for index in re.search(r"assistant messages: (.*)\.$", prompt)[1].split(", ")]


def test_it_is_split_by_turn_with_the_evidence_that_bears_on_each_and_says_what_is_left_out():
    model = fit()
    report = judge_report(TurnJudge(model, context_tokens=6000), Report("c"), LONG)
    runs = sorted(map(asked, model.prompts))
    assert [index for run in runs for index in run] == AGENTS
    assert all(LONG.messages[run[0] - 1].role == "user" for run in runs)
    last = max(model.prompts, key=asked)
    assert [part for part in (RULE, "List page 30.", "crate 30-39", "too long to show whole") if part not in last] == []
    assert re.search(r"read messages \d+ to \d+ without [\d,]+ characters", report.unchecked[-1].reason)


def test_words_that_stand_in_what_was_left_out_are_no_alarm():
    talk = Conversation("c", (*turn(0, rows=3000, said="A depot north; a moon base."),))
    model = fit(lambda prompt: says(fault(3, "depot north"), fault(3, "moon base")) if 3 in asked(prompt) else NOTHING)
    report = judge_report(TurnJudge(model, context_tokens=6000), Report("c"), talk)
    assert [finding.text for finding in report.findings] == ["moon base"]
    assert "depot north" in [item.text for item in report.unchecked]


def test_a_message_that_is_too_long_alone_costs_no_other():
    talk = Conversation("c", (*turn(0, said="word " * 9000), *turn(1)))
    model = fit()
    report = judge_report(TurnJudge(model, context_tokens=6000), Report("c"), talk)
    assert sorted(index for prompt in model.prompts for index in asked(prompt)) == [1, 5, 7]
    assert (3, True) in [(item.message, "alone is too long" in item.reason) for item in report.unchecked]


@pytest.mark.parametrize("seed", range(20))
def test_no_request_outgrows_its_room_and_every_message_and_finding_is_in_one(seed):
    chance = random.Random(seed)
    turns = [turn(n, chance.choice([0, 3, 200]), "é " * chance.choice([1, 500])) for n in range(chance.randint(1, 12))]
    findings = [Finding("rule", "warning", 4 * n + 3, (0, 1), "é", "Why. " * 50) for n in range(len(turns))]
    case = Case(Conversation("c", tuple(message for one in turns for message in one)), findings)
    room = chance.randint(2500, 20_000)
    questions = case.questions(case.agents_messages(), room)
    assert max(size(question.prompt) for question in questions) <= room
    assert [index for question in questions for index in question.judged] == case.agents_messages()
    assert [finding for question in questions for finding in question.findings] == findings


def refuses(request, tokens):
    if tokens + request.body.get("max_tokens", 0) > 4096:
        return failure(400, "This model's maximum context length is 4096 tokens. Please reduce the length.")
    return None


def cuts(request, tokens):
    return fake_server.says(NOTHING, tokens=(4096, 5)) if tokens > 4096 else None


@pytest.mark.parametrize("overflow", [refuses, cuts])
def test_a_server_with_a_small_context_is_found_out_and_remembered(overflow):
    pytest.importorskip("openai")
    model, overflows = fit(), []

    def serve(request):
        tokens = sum(len(message["content"]) for message in request.body["messages"]) // 3
        overflows.append(tokens > 4096)
        return overflow(request, tokens) or fake_server.says(model(request.prompt), tokens=(tokens, 5))

    with FakeServer(serve) as server:
        judge = load_judge("small", url=server.url, cache=False)
        report = judge_report(judge, Report("c"), LONG)
        assert report.judge["known_answers"]["right"] == 8
        assert sorted(index for prompt in model.prompts for index in asked(prompt)) == AGENTS
        overflows.clear()
        judge_report(judge, Report("c"), LONG)
    assert overflows
    assert not any(overflows)
