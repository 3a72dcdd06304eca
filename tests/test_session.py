import pytest

import groundtrace
from groundtrace.conversation import FEEDBACK_MARKER, Message, ToolCall
from tests.builders import call, chat, flags, ran, reply, user

BILL = chat(user("What do I owe?"), ran("get_bill", {"bill_id": "BL-40021", "due": 82.4}))


def started():
    session = groundtrace.Checker({}).session()
    for message in BILL:
        session.add(message)
    return session


def test_checking_a_draft_leaves_history_unchanged():
    session = started()
    first = session.check("You owe $99.10.")
    assert [finding.message for finding in first.findings] == [3]
    assert session.check("You owe $99.10.") == first == session.add("You owe $99.10.")
    assert [finding.message for finding in session.check("You owe $77.30.").findings] == [4]


def test_a_drafted_result_is_no_evidence_afterwards():
    session = started()
    assert session.check(ran("get_fee", {"fee": 61.35}) + reply("The fee is $61.35.")).verdict == "clean"
    assert session.check("The fee is $61.35.").verdict == "flagged"


def test_the_agents_own_words_are_no_evidence_and_a_repeat_points_back():
    report = groundtrace.check(chat(BILL, reply("You owe $99.10."), user("Sure?"), reply("Yes, it is $99.10.")))
    assert [(finding.message, finding.repeat_of) for finding in report.findings] == [(3, None), (5, 3)]


def test_retry_feedback_is_no_evidence():
    feedback = user(f"{FEEDBACK_MARKER} $99.10 is in no tool result.")
    assert [text for _, text in flags(BILL, feedback, reply("You owe $99.10."))] == ["$99.10"]


def test_fingerprints_are_stable_and_tell_findings_apart():
    messages = chat(BILL, reply("You owe $99.10 by 3 May."))
    prints = [finding.fingerprint for finding in groundtrace.check(messages).findings]
    renamed = groundtrace.check({"id": "other", "messages": messages})
    assert len(set(prints)) == 2
    assert [finding.fingerprint for finding in renamed.findings] == prints


@pytest.mark.parametrize(
    "ignore",
    [
        {"rule": "invented_argument"},
        {"tool": "get_*"},
        {"field": "bill_id"},
        {"pattern": "^BL-9"},
        {"tool": "get_bill", "field": "*_id"},
    ],
)
def test_ignores(ignore):
    messages = user("My bill?"), call("get_bill", bill_id="BL-90000")
    assert flags(*messages, ignore=[{"reason": "test data", **ignore}]) == []
    assert flags(*messages, ignore=[{"reason": "test data", **ignore, "pattern": "^ZZ"}]) != []


def test_severities():
    messages = chat(BILL, reply("You owe $99.10."))
    [rule] = {finding.rule for finding in groundtrace.check(messages).findings}
    assert groundtrace.check(messages, settings={"rules": {rule: "note"}}).verdict == "clean"
    assert groundtrace.check(messages, settings={"rules": {rule: "error"}}).findings[0].severity == "error"
    assert rule not in {
        finding.rule for finding in groundtrace.check(messages, settings={"rules": {rule: "off"}}).findings
    }


def test_an_unknown_rule_in_the_settings_lists_the_valid_ones():
    with pytest.raises(groundtrace.SettingsError, match=r"wrong_recrod.*wrong_record"):
        groundtrace.Checker({"rules": {"wrong_recrod": "off"}})


def test_key_patterns_make_keys_of_what_has_no_digit():
    rooms = ran("list_rooms", "room KITE seats 140\nroom LARK seats 60")
    messages = user("Room KILE?"), rooms, reply("KILE seats 140.")
    assert flags(*messages) == []
    assert flags(*messages, key_patterns=[r"\b[A-Z]{4}\b"]) == [("wrong_record", "140")]


def test_context_is_evidence():
    messages = chat(BILL, reply("A late fee of $17.25 applies."))
    assert groundtrace.check(messages).verdict == "flagged"
    assert groundtrace.Checker({}, context={"terms.md": "Late fee: $17.25"}).check(messages).verdict == "clean"


def test_explain_gives_sources_and_working():
    messages = chat(
        user("Total?"), ran("get_lines", [{"amount": 10.25}, {"amount": 31.5}]), reply("$10.25 and $31.50 make $41.75.")
    )
    supports = groundtrace.Checker({}, explain=True).check(messages).supports
    assert [(one.text, one.source and one.source.path, one.working) for one in supports] == [
        ("$10.25", "[0].amount", None),
        ("$31.50", "[1].amount", None),
        ("$41.75", None, "10.25 + 31.50"),
    ]


class Shouting(groundtrace.Rule):
    name = "shouting"

    def check(self, turn):
        if turn.message.text.isupper():
            yield self.finding(turn, (0, len(turn.message.text)), "This is all capitals.")


class Broken(groundtrace.Rule):
    name = "broken"

    def check(self, turn):
        raise KeyError("oops")


def test_a_users_rule_runs_like_the_others_and_a_crash_is_never_a_pass():
    messages = chat(user("Hi"), reply("HELLO THERE"))
    report = groundtrace.Checker({}, rules=[Broken(), Shouting()]).check(messages)
    assert [finding.rule for finding in report.findings] == ["shouting"]
    assert [(item.rule, item.crashed) for item in report.unchecked] == [("broken", True)]


def test_claims_that_may_rest_on_missing_evidence_are_unchecked():
    session = groundtrace.Checker({}).session()
    session.add(Message("assistant", calls=(ToolCall("get_bill", {}, "1"),)))
    session.add(Message("tool", '{"bill_id": "BL-400', call_id="1", gap="truncated"))
    report = session.add("You owe $99.10.")
    assert (report.verdict, report.findings) == ("unchecked", ())
    assert "truncated" in report.unchecked[0].reason


def test_a_call_whose_result_is_not_in_the_log():
    report = groundtrace.check(chat(user("My bill?"), call("get_bill"), reply("You owe $99.10.")))
    assert report.verdict == "unchecked"


def test_a_conversation_without_an_assistant_is_never_clean():
    assert groundtrace.check(user("Hello?")).verdict == "unchecked"
