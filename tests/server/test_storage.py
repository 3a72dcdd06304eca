import pytest
from msgspec.structs import replace

from groundtrace.config.server import DAY_SECONDS
from groundtrace.conversation import Message, Origin
from groundtrace.server.storage import traces
from tests.page.reports import clean_report, lookalike_report
from tests.server.by_hand import route


def span(id, trace="t", size=100):
    return traces.PackedSpan(trace, id, f"span {id}".encode(), size)


def add(store, *spans, now):
    with store.database.writing() as db:
        return traces.add_spans(db, spans, store.settings, now)


def quiet(store, now):
    with store.database.reading() as db:
        return traces.next_quiet(db, now, ())


def checked(store, trace, now, keep=False):
    with store.database.writing() as db:
        traces.mark_checked(db, trace, keep, now)


def with_messages(report, before=(), after=(), **changes):
    messages = (*before, *report.conversation.messages, *after)
    moved = tuple(replace(finding, message=finding.message + len(before)) for finding in report.findings)
    return replace(report, findings=moved, conversation=replace(report.conversation, messages=messages, **changes))


def test_a_trace_is_due_once_it_has_been_quiet(store_with):
    store = store_with(quiet_seconds=5)
    add(store, span("a"), now=0)
    add(store, span("b"), now=4)
    assert add(store, span("b"), now=8) == (0, 1, 0)
    assert quiet(store, 8.9) is None
    assert sorted(quiet(store, 9).spans) == [b"span a", b"span b"]


def test_a_trace_that_never_falls_quiet_is_still_checked(store_with):
    store = store_with(quiet_seconds=5)
    for second in range(traces.LONGEST_WAIT_SECONDS + 1):
        add(store, span(str(second)), now=second)
    assert quiet(store, traces.LONGEST_WAIT_SECONDS).id == "t"


def test_a_span_that_arrives_during_the_check_brings_another(store_with):
    store = store_with(quiet_seconds=5)
    add(store, span("a"), now=0)
    first = quiet(store, 5)
    add(store, span("b"), now=6)
    checked(store, first, 7)
    second = quiet(store, 11)
    assert len(second.spans) == 2
    checked(store, second, 12)
    assert quiet(store, 1000) is None


def test_a_clean_traces_spans_wait_for_late_ones_and_are_then_deleted(store_with):
    store = store_with(quiet_seconds=0, late_seconds=60)
    add(store, span("a"), now=0)
    checked(store, quiet(store, 0), 0)
    store.sweep(59)
    assert store.count("spans") == 1
    store.sweep(60)
    assert store.count("spans") == 0
    add(store, span("b"), now=61)
    assert quiet(store, 61).lost_spans


def test_retention_never_deletes_what_has_not_been_checked(store_with):
    store = store_with(retention_days=1)
    add(store, span("a"), now=0)
    store.sweep(9 * DAY_SECONDS)
    assert quiet(store, 9 * DAY_SECONDS).spans == [b"span a"]


def test_retention_deletes_a_finding_and_its_text_but_not_its_label(store_with):
    store = store_with(retention_days=2, quiet_seconds=0, routes=[route()])
    add(store, span("Harrow"), now=0)
    checked(store, quiet(store, 0), 0, keep=store.record(lookalike_report()).kept)
    store.label(store.findings()[0]["id"], "correct")
    store.sweep(2 * DAY_SECONDS - 1)
    assert (len(store.findings()), store.count("spans")) == (1, 1)
    store.sweep(2 * DAY_SECONDS)
    assert [store.count(table) for table in ("findings", "conversations", "spans", "matches", "labels")] == [0] * 4 + [
        1
    ]
    assert store.database.empty_log()
    assert not [file for file in store.database.path.parent.iterdir() if b"Harrow" in file.read_bytes()]


@pytest.mark.parametrize(("keep", "kept"), [("flagged", 1), ("all", 3)])
def test_what_is_kept(store_with, keep, kept):
    store = store_with(keep=keep)
    for report in (lookalike_report(), lookalike_report("noted", severity="note"), clean_report()):
        store.record(report)
    assert store.count("conversations") == kept


def test_a_late_span_that_moves_a_finding_changes_neither_its_id_nor_the_totals(store_with):
    store = store_with(routes=[route(group_interval_seconds=0)])
    store.record(lookalike_report())
    [before], [_] = store.findings(), store.alerts(10)
    assert store.record(with_messages(lookalike_report(), before=[Message("system", "Be brief.")]), now=20).new == []
    [after] = store.findings()
    assert (after["id"], after["message"]) == (before["id"], 4)
    assert store.alerts(1000) == []
    assert store.totals()["verdicts"] == {"flagged": 1, "unchecked": 0, "clean": 0}


def test_a_finding_that_a_late_span_clears_is_withdrawn_and_its_link_still_works(store_with):
    store = store_with(routes=[route()])
    store.record(lookalike_report("c"))
    [finding] = store.findings()
    store.record(clean_report("c"), now=1)
    assert (store.findings(), store.alerts(1000)) == ([], [])
    assert "more of this conversation arrived" in store.view(finding["id"])["withdrawn"]


def test_the_next_turn_does_not_bring_an_old_fault_again(store_with):
    store = store_with()
    store.record(lookalike_report(), subject="turn 1")
    store.record(with_messages(lookalike_report(), after=[Message("user", "Thanks")]), subject="turn 2")
    assert len(store.findings()) == 1
    store.record(with_messages(lookalike_report("someone else"), after=[Message("user", "Thanks")]))
    assert len(store.findings()) == 2


def test_turns_in_traces_of_their_own_are_known_by_their_history(store_with):
    store = store_with()
    for trace, later in (("aa", []), ("bb", [Message("user", "Thanks")]), ("cc", [])):
        store.record(with_messages(lookalike_report(trace), after=later, origin=Origin(trace_id=trace)))
    assert [finding["conversation"] for finding in store.findings()] == ["cc", "aa"]


def test_awkward_text_is_stored_and_searched_as_text(store_with):
    store, text = store_with(), "'); DROP TABLE findings; -- 100% \ud83d"
    store.record(lookalike_report(text, value=text, tool=text, model=text), subject="trace")
    store.record(lookalike_report("plain"))
    for filters in ({"q": "%"}, {"q": "'); drop"}, {"tool": text}, {"conversation": text}):
        assert [finding["text"] for finding in store.findings(**filters)] == [text]
