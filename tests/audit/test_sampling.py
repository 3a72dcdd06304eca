from collections import Counter

import pytest
from msgspec.structs import replace

from groundtrace import GroundtraceError
from groundtrace.conversation import Conversation, Message
from groundtrace.findings import Report, Unchecked
from tests.audit.logs import draw, logged, traffic

LOGS = traffic(
    (900, False, None, "big"),
    (60, False, None, "small"),
    (200, True, "unsupported_value", "big"),
    (3, True, "wrong_record", "small"),
)


def test_the_seed_decides_the_sample_and_the_order_of_the_logs_does_not():
    assert draw(LOGS, 40).key == draw(LOGS[::-1], 40).key
    chosen = [{item.conversation for item in draw(LOGS, 40, seed).key.items} for seed in (0, 1)]
    assert len(chosen[0] & chosen[1]) < 15


def test_rare_rules_small_models_and_unflagged_messages_are_all_drawn():
    counts = Counter((item.stratum, item.marks.model) for item in draw(LOGS, 40).key.items)
    assert sum(counts.values()) == 40
    assert counts["wrong_record", "small"] == 3
    assert counts["unflagged", "small"] >= 4
    assert counts["unflagged", "big"] + counts["unflagged", "small"] >= 20


def test_the_weights_add_up_to_the_logs():
    assert sum(item.weight for item in draw(LOGS, 40).key.items) == pytest.approx(len(LOGS))


def test_small_logs_are_taken_whole():
    assert [item.weight for item in draw(LOGS[:5], 150).key.items] == [1] * 5


def test_more_models_than_items_share_a_stratum():
    key = draw([logged(str(n), "Fine.", model=f"model-{n % 50}") for n in range(200)], 10).key
    assert len(key.items) == 10
    assert sum(item.weight for item in key.items) == pytest.approx(200)


def test_notes_are_not_flags_and_judges_and_unchecked_messages_have_strata():
    conversation, report = logged("c", "Maybe.")
    logs = [
        logged("a", "Old.", "stale_recall", severity="note"),
        logged("b", "Invented.", "unsupported_claim", severity="warning", judge="local"),
        (conversation, replace(report, unchecked=(Unchecked("truncated", 1),))),
    ]
    strata = {item.conversation: item.stratum for item in draw(logs, 10).key.items}
    assert strata == {"a": "unflagged", "b": "judge local", "c": "unchecked"}


def test_a_conversation_logged_twice_is_one_item():
    assert [item.weight for item in draw(LOGS[:1] * 2, 10).key.items] == [2]


def test_too_small_a_size_names_the_least():
    with pytest.raises(GroundtraceError, match="at least 3"):
        draw(LOGS, 2)


def test_logs_without_a_reply_are_refused():
    with pytest.raises(GroundtraceError, match="no assistant message"):
        draw([(Conversation("a", (Message("user", "Hello?"),)), Report("a"))], 10)
