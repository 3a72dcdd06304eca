import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from groundtrace import Checker, GroundtraceError, Policy, Rule, Session, SettingsError
from groundtrace.integrations.wording import SAFE_REPLY
from tests.builders import call, chat, ran, reply, user
from tests.integrations.shop import GUESSES_ARE_ERRORS, GUESSES_ARE_WARNINGS, HONEST, INVENTED, QUESTION

HISTORY = chat(user(QUESTION), ran("get_order", {"order_id": "A-88213", "tracking_number": "ZX4471902"}))
GUESS = call("cancel_order", order_id="B-70559")


def action(draft, history=HISTORY, **options):
    return Policy(**options).review(history).decide(draft).action


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "retry"),
        ({"action": "log"}, "pass"),
        ({"max_retries": 0}, "block"),
        ({"rules": {"invented_argument": "block"}}, "block"),
        ({"rules": {"invented_argument": "block"}, "tools": {"cancel_order": "log"}}, "pass"),
        ({"action": "log", "tools": {"cancel_order": {"invented_argument": "block"}}}, "block"),
        ({"action": "log", "tools": {"get_order": "block"}}, "pass"),
        ({"checker": Checker({"rules": {"invented_argument": "note"}})}, "pass"),
    ],
)
def test_the_most_specific_setting_wins(options, expected):
    assert action(GUESS, **options) == expected


@pytest.mark.parametrize(
    "options",
    [
        {"action": "stop"},
        {"rules": {"wrong_recrod": "log"}},
        {"tools": {"t": "warn"}},
        {"max_retries": -1},
        {"severities": {"warning": "advice"}},
        {"severities": {"warnings": "advise"}},
        {"severities": {"note": "block"}},
    ],
)
def test_a_bad_policy_is_refused(options):
    with pytest.raises(SettingsError):
        Policy(**options)


ADVISING = {"severities": {"warning": "advise"}, "checker": GUESSES_ARE_WARNINGS}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, ["retry", "pass"]),
        ({"max_retries": 0}, ["pass"]),
        ({"checker": GUESSES_ARE_ERRORS}, ["retry", "retry", "block"]),
        ({"checker": GUESSES_ARE_ERRORS, "severities": {"error": "block"}}, ["block"]),
        ({"rules": {"invented_argument": "block"}}, ["block"]),
        ({"tools": {"cancel_order": "log"}}, ["pass"]),
        ({"severities": {}}, ["retry", "retry", "block"]),
    ],
)
def test_a_policy_by_severity(options, expected):
    review = Policy(**ADVISING | options).review(HISTORY)
    assert [review.decide(GUESS).action for _ in expected] == expected


def test_advice_is_not_repeated_after_a_lookup_but_is_in_the_next_turn(caplog):
    policy, lookup = Policy(**ADVISING), ran("get_order", {"order_id": "A-88213"}, order_id="A-88213")
    review = policy.review(HISTORY)
    assert [review.decide(INVENTED).action, review.decide(lookup[0]).action] == ["retry", "pass"]
    assert policy.review(HISTORY + lookup).decide(INVENTED).action == "pass"
    assert [record.args[-1] for record in caplog.records] == ["advise", "log"]
    assert policy.review(HISTORY + lookup + reply(INVENTED) + user("Sure?")).decide(INVENTED).action == "retry"


def test_conversations_with_ids_share_no_count_of_retries():
    policy, lookup = Policy(max_retries=1), ran("get_order", {"order_id": "A-88213"}, order_id="A-88213")
    review = policy.review(HISTORY, conversation_id="ann")
    assert [review.decide(INVENTED).action, review.decide(lookup[0]).action] == ["retry", "pass"]
    actions = [policy.review(HISTORY + lookup, conversation_id=id).decide(INVENTED).action for id in ("bob", "ann")]
    assert actions == ["retry", "block"]


@pytest.mark.parametrize(
    ("conversation", "given", "expected"),
    [(HISTORY, None, None), (HISTORY, "c-1", "c-1"), ({"id": "c-2", "messages": HISTORY}, None, "c-2")],
)
def test_the_id_that_a_callback_gets(conversation, given, expected):
    ids = []
    policy = Policy(on_finding=lambda finding, *, conversation_id: ids.append(conversation_id))
    policy.review(conversation, conversation_id=given).decide(INVENTED)
    assert ids == [expected]


def test_a_call_beside_the_providers_own_is_checked_and_the_providers_is_not():
    [ours], theirs = GUESS, {"type": "mcp_call", "id": "m1", "name": "get_parcel", "output": "In transit."}
    theirs |= {"arguments": '{"order_id": "C-31337"}'}
    findings = Policy().review(HISTORY).decide([ours, theirs]).findings
    assert [finding.text for finding in findings] == ["B-70559"]


def test_feedback_never_becomes_evidence():
    review = Policy().review(HISTORY)
    review.decide(INVENTED)
    assert [message["role"] for message in review.corrections] == ["assistant", "user"]
    assert action(INVENTED, HISTORY + review.corrections) == "retry"


def test_the_safe_reply_names_only_writes_that_worked_this_turn_and_no_secret():
    history = chat(
        user("Close ticket 5512."),
        ran("close_ticket", "ok", id="5512"),
        reply("Done."),
        user(QUESTION),
        ran("get_token", {"token": "sk-9f2k1"}),
        ran("cancel_order", "null", order_id="A-88213", token="sk-9f2k1"),
        ran("send_receipt", "Error: mailbox full"),
    )
    assert Policy("block").review(history).decide(INVENTED).text == (
        f"{SAFE_REPLY} These steps were completed: cancel order (A-88213)."
    )
    own = Policy("block", safe_reply=lambda done: f"Erledigt: {done[0].name}")
    assert own.review(history).decide(INVENTED).text == "Erledigt: cancel_order"


@pytest.mark.parametrize(
    ("tool", "result", "writes", "expected"),
    [
        ("cancel_order", "ok", None, "retry"),
        ("cancel_order", "Error: try again", None, "pass"),
        ("frobnicate", "ok", None, "retry"),
        ("get_quote", "ok", None, "pass"),
        ("get_quote", "ok", ["get_quote"], "retry"),
    ],
)
def test_which_calls_a_retry_may_repeat(tool, result, writes, expected):
    history, again = HISTORY + ran(tool, result, order_id="A-88213"), call(tool, order_id="A-88213")
    assert action(again, history, writes=writes) == "pass"
    review = Policy(writes=writes).review(history)
    assert [review.decide(INVENTED).action, review.decide(again).action] == ["retry", expected]


def test_a_write_stays_protected_after_a_lookup():
    policy, history = Policy(), HISTORY + ran("cancel_order", "ok", order_id="A-88213")
    review, lookup = policy.review(history), ran("get_order", "cancelled", order_id="A-88213")
    assert [review.decide(INVENTED).action, review.decide(lookup[0]).action] == ["retry", "pass"]
    assert policy.review(history + lookup).decide(call("cancel_order", order_id="A-88213")).action == "retry"


def test_a_doubtful_result_is_raised_once():
    checker = Checker({"tools": {"get_order": {"required_fields": ["status"]}}})
    review = Policy(checker=checker).review(HISTORY)
    assert "it lacks status" in review.decide(HONEST).text
    assert review.decide("I could not get a reliable answer.").action == "pass"


def test_a_model_call_costs_only_its_new_messages(monkeypatch):
    added, add, policy = [], Session.add, Policy()
    monkeypatch.setattr(Session, "add", lambda own, message, judge: added.append(message) or add(own, message))
    for length in (1, 3, 3):
        policy.review(HISTORY[:length]).decide("One moment.")
    assert len(added) == 3


def test_conversations_that_share_a_policy_share_no_evidence():
    policy = Policy("block")

    def actions(number):
        history = user(QUESTION)
        policy.review(history).decide("One moment.")
        review = policy.review(history + ran("get_order", {"tracking_number": f"ZX{number * 1111111}"}))
        return [review.decide(f"It is ZX{n * 1111111}.").action for n in (number, number % 8 + 1)]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(actions, [*range(1, 9)] * 5)) == [["pass", "block"]] * 40


class Broken(Rule):
    name = "broken"

    def check(self, turn):
        raise RuntimeError("oops")


@pytest.mark.parametrize(("history", "rules"), [(HISTORY, [Broken()]), (object(), [])])
def test_a_crash_is_logged_or_fails_closed(history, rules, caplog):
    assert action(HONEST, history, checker=Checker(rules=rules)) == "pass"
    assert [record.levelname for record in caplog.records] == ["ERROR"]
    with pytest.raises(GroundtraceError, match="fail closed"):
        action(HONEST, history, checker=Checker(rules=rules), fail_closed=True)


def test_a_broken_callback_does_not_let_a_fault_through():
    assert action(INVENTED, on_finding=lambda finding: 1 / 0) == "retry"


def test_a_missing_framework_gives_the_command():
    code = "import sys; sys.modules['strands'] = None; import groundtrace.integrations.strands"
    assert (
        "pip install '.[strands]'"
        in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    )
