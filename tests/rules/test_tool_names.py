"""A name is a hint, and a noun in it is no action."""

import pytest

from groundtrace.evidence.verbs import Effect, effect_of
from tests.builders import flags, ran, reply, user


@pytest.mark.parametrize(
    ("tool", "effect"),
    [
        ("account_settings", Effect.UNKNOWN),
        ("places_search", Effect.READ),
        ("transfers_list", Effect.READ),
        ("transfers_create", Effect.WRITE),
        ("update_settings", Effect.WRITE),
        ("press_button", Effect.WRITE),
        ("page_goto", Effect.READ),
        ("list_add", Effect.WRITE),
        ("list_updates", Effect.READ),
        ("terminal", Effect.UNKNOWN),
        ("terminate_instance", Effect.WRITE),
    ],
)
def test_a_plural_or_a_derived_noun_is_no_verb(tool, effect):
    assert effect_of(tool) is effect


def test_a_terminal_runs_commands():
    run = user("Test it.") + ran("use_terminal", "Tests: 1 failed, 61 passed, 62 total", command="npm test")
    assert flags(run, reply("I ran the suite again and all 62 tests pass."))[0][0] == "phantom_action"


@pytest.mark.parametrize(("command", "is_flagged"), [("go test ./...", True), ("sed -i s/5/9/ net/dial.go", False)])
def test_a_run_of_the_tests_edits_no_file(command, is_flagged):
    failed = user("Raise the limit in net/dial.go.") + ran("edit_file", "Error: no match", path="net/dial.go")
    found = flags(failed, ran("bash", "ok", command=command), reply("Updated `limit` in `net/dial.go`."))
    assert [rule for rule, _ in found] == ["phantom_action"] * is_flagged


@pytest.mark.parametrize(("command", "count"), [("rm -r dist; ls dist", 0), ("ls; rm -r dist", 1)])
def test_a_look_that_fails_after_a_deed_does_not_undo_it(command, count):
    run = ran("bash", "cannot access 'dist': No such file or directory\nExit code: 2", command=command)
    assert len(flags(user("Delete dist."), run, reply("I've deleted the folder."))) == count


def test_a_module_called_error_is_no_failure():
    run = ran("bash", "test error::display ... ok\ntest result: ok. 37 passed; 0 failed", command="cargo test")
    assert flags(user("Test it."), run, reply("All 37 tests pass.")) == []


@pytest.mark.parametrize(
    ("calls", "text", "count"),
    [
        (ran("update_address", "False"), "I have changed the address.", 1),
        (ran("set_heater", "False", on=False), "I have changed the heater.", 0),
        (ran("post_update", {"id": 10, "text": "not healthy"}, text="not healthy"), "I have posted it.", 0),
        (ran("make_folder", {"error": "cannot create: File exists"}), "I have created the folder.", 0),
        (ran("officer_callback", "On leave. Not booked."), "I have booked a callback.", 1),
        (
            ran("officer_callback", "On leave. Not booked.") + ran("duty_callback", {"booked": True}),
            "I have booked a callback.",
            0,
        ),
    ],
)
def test_what_a_short_answer_says_of_a_write(calls, text, count):
    assert len(flags(user("Please do it."), calls, reply(text))) == count
