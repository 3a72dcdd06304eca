"""Traces that share a conversation's id."""

import pytest

from groundtrace.server.storage import traces
from tests.builders import chat, ran, reply, user
from tests.server.process import eventually
from tests.server.spans import WRONG, request_of, span, spans_of

LOOK_UP = chat(user("What is my balance?"), ran("balance", {"balance": 1874.25}), reply("I have it here."))
ANSWER = chat(user("And how much is it?"), reply("Your balance is $1,874.25."))


def send(server, *spans):
    server.export(request_of(spans)).raise_for_status()
    server.settle()


def verdicts(server):
    return [name for name, count in server.http.get("/v1/summary").json()["verdicts"].items() for _ in range(count)]


@pytest.mark.parametrize("key", ["gen_ai.conversation.id", "session.id"])
def test_a_later_turn_rests_on_an_earlier_ones_results(serve, key):
    server = serve("quiet_seconds = 0\nlate_seconds = 0")
    send(server, *spans_of(LOOK_UP, **{key: "chat-1"}))
    send(server, *spans_of(ANSWER, start=10, **{key: "chat-1"}))
    assert verdicts(server) == ["clean"]
    send(server, *spans_of(ANSWER, start=10, **{key: "chat-2"}))
    assert [finding["conversation"] for finding in server.findings()] == ["chat-2"]


def test_a_finding_outlives_later_turns(serve):
    server = serve("quiet_seconds = 0")
    send(server, *spans_of(WRONG, **{"session.id": "chat"}))
    [finding] = server.findings()
    send(server, *spans_of(chat(user("Thanks"), reply("You are welcome.")), start=10, **{"session.id": "chat"}))
    assert ([one["id"] for one in server.findings()], verdicts(server)) == ([finding["id"]], ["flagged"])
    assert "You are welcome." in server.http.get(f"/findings/{finding['id']}/view").text


def test_the_id_may_come_after_the_trace_was_checked_alone(serve):
    server = serve("quiet_seconds = 0")
    send(server, *spans_of(LOOK_UP, **{"session.id": "chat"}))
    [answer] = spans_of(ANSWER, start=10)
    send(server, answer)
    assert verdicts(server) == ["flagged", "clean"]
    send(server, span(answer.trace_id, 9, "root", {"session.id": "chat"}))
    assert (server.findings(), verdicts(server)) == ([], ["clean"])


@pytest.mark.parametrize(("later", "verdict"), [(ANSWER, "unchecked"), ([*LOOK_UP, *WRONG], "flagged")])
def test_after_a_long_pause_a_turn_is_unchecked_unless_it_repeats_the_history(serve, later, verdict):
    server = serve("quiet_seconds = 0\nlate_seconds = 0\nsession_seconds = 0")
    send(server, *spans_of(LOOK_UP, **{"session.id": "chat"}))
    eventually(lambda: server.rows("spans") == 0)
    send(server, *spans_of(later, start=10, **{"session.id": "chat"})[-3:])
    assert verdicts(server) == [verdict, "clean"]


def test_a_conversation_waits_for_all_its_traces_and_an_endless_one_is_checked_in_parts(store_with):
    store = store_with(quiet_seconds=5)
    with store.database.writing() as db:
        for number in range(traces.TRACES_TOGETHER + 2):
            traces.add_spans(db, [traces.PackedSpan(f"t{number}", "s", b"", 1, "chat")], store.settings, number)
        assert traces.next_quiet(db, traces.TRACES_TOGETHER + 3, ()) is None
        first = traces.next_quiet(db, 1000, ())
        second = traces.next_quiet(db, 1000, {first.id})
    assert [(len(part.spans), part.resumed) for part in (first, second)] == [(traces.TRACES_TOGETHER, False), (2, True)]
