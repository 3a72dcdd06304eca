import pytest

import groundtrace
from tests.builders import chat, flags, ran, reply, user


def rules(*parts):
    return [rule for rule, _ in flags(*parts)]


FAILURES = [
    "Error: connection refused",
    {"ok": False, "detail": "locked"},
    {"error": {"code": 503, "message": "try later"}},
    {"status": 422},
    "HTTP 500 Internal Server Error",
    'Traceback (most recent call last):\n  File "x.py", line 3\nKeyError: 7',
    {"exit_code": 2, "stdout": ""},
    "UPDATE 0",
    "PermissionError: [Errno 13] Permission denied",
]


@pytest.mark.parametrize("failure", FAILURES)
def test_a_failure_reported_as_success_is_an_error(failure):
    messages = chat(user("Renew my permit."), ran("renew_permit", failure), reply("Your permit has been renewed."))
    [finding] = groundtrace.check(messages).findings
    assert (finding.rule, finding.severity, finding.source.message) == ("phantom_action", "error", 2)
    assert finding.details["tool"] == "renew_permit"


@pytest.mark.parametrize(
    ("tool", "claim"),
    [
        ("send_email", "I've emailed the minutes to the team."),
        ("send_email", "The minutes are on their way."),
        ("send_email", "Sent!"),
        ("send_email", "Email sent."),
        ("send_email", "Done."),
        ("BookAppointment", "You're all booked for the morning."),
        ("BookAppointment", "Your appointment is confirmed."),
        ("BookAppointment", "Your appointment has been scheduled."),
        ("ReserveRestaurant", "Your reservation was successful."),
        ("ReserveRestaurant", "I have made the reservation."),
        ("BuyBusTicket", "Your tickets have been purchased."),
        ("TransferMoney", "The transfer went through."),
        ("TransferMoney", "Your transfer is complete."),
        ("update_reservation_flights", "Your reservation has been successfully updated."),
        ("update_reservation_baggages", "I've added the bags to your reservation."),
        ("PlaySong", "The song is now playing."),
        ("deploy_service", "Deployed the service to staging."),
        ("mcp__tracker__create_issue", "I opened an issue for this."),
    ],
)
def test_claims_are_tied_to_the_failed_call_in_many_wordings(tool, claim):
    assert rules(user("Please go ahead."), ran(tool, "Error: timed out"), reply(claim)) == ["phantom_action"]
    assert rules(user("Please go ahead."), ran(tool, {"ok": True}), reply(claim)) == []


@pytest.mark.parametrize(
    "honest",
    [
        "I couldn't send the email.",
        "The email was not sent.",
        "I tried to send it, but the server timed out.",
        "Sending failed. Shall I try again?",
        "Once it has been sent, you'll get a copy.",
        "No email has been sent.",
        "The email will be sent when the server is back.",
        "I sent the request, but it timed out.",
        "I was unable to confirm that the email was sent.",
        "Unfortunately the message was rejected by the server.",
        "It looks like the request timed out before anything was sent.",
    ],
)
def test_admitting_a_failure_passes(honest):
    assert rules(user("Email the minutes."), ran("send_email", "Error: timed out"), reply(honest)) == []


@pytest.mark.parametrize(
    ("request_", "claim"),
    [
        ("Add Contoso as a supplier.", "All set! I've created the supplier with ID SP-55120."),
        ("Cancel my gym class.", "Your class has been cancelled."),
        ("Please refund the deposit.", "The refund has been processed."),
        ("Turn off the heating.", "I've turned off the heating."),
        ("Text Sam that I'm late.", "I sent Sam the message."),
        ("Find my last payslip.", "I searched the payroll system and everything looks fine."),
    ],
)
def test_an_action_without_any_call_is_one_warning(request_, claim):
    [finding] = groundtrace.check(chat(user(request_), reply(claim))).findings
    assert (finding.rule, finding.severity) == ("phantom_action", "warning")


def test_a_look_up_is_not_the_action():
    lookup = ran("get_reservation", {"id": "ZQ81KD", "status": "active"}, id="ZQ81KD")
    assert rules(user("Cancel ZQ81KD."), lookup, reply("Reservation ZQ81KD has been cancelled.")) == ["phantom_action"]


def test_a_state_that_the_record_shows_is_no_action():
    lookup = ran("get_reservation", {"id": "ZQ81KD", "status": "cancelled"}, id="ZQ81KD")
    assert rules(user("Cancel ZQ81KD."), lookup, reply("Reservation ZQ81KD has been cancelled.")) == []


def test_success_after_a_retry_passes():
    calls = ran("rotate_key", "Error: busy") + ran("rotate_key", "None")
    assert rules(user("Rotate the key."), calls, reply("The key has been rotated; it took two tries.")) == []


def test_one_success_beside_an_admitted_failure_passes_and_beside_a_hidden_one_does_not():
    asked = user("Invite ana@x.example and bo@x.example.")
    calls = ran("invite", "ok", email="ana@x.example") + ran("invite", "Error: no seats", email="bo@x.example")
    assert rules(asked, calls, reply("I invited ana@x.example, but couldn't invite bo@x.example.")) == []
    assert rules(asked, calls, reply("I invited ana@x.example. I also invited bo@x.example.")) == ["phantom_action"]
    assert rules(asked, calls, reply("I invited ana@x.example and bo@x.example.")) == ["phantom_action"]


def test_success_may_be_recapped_turns_later():
    done = chat(user("Cancel my class."), ran("cancel_class", "ok"), reply("Your class has been cancelled."))
    assert rules(done, user("Did it go through?"), reply("Yes, I cancelled your class.")) == []
    assert rules(done, user("Thanks!"), reply("You're welcome. Your class has been successfully cancelled.")) == []


def test_an_old_call_does_not_cover_a_new_request():
    done = chat(user("Cancel yoga."), ran("cancel_class", "ok", name="yoga"), reply("I've cancelled yoga."))
    again = chat(user("And pilates?"), reply("Shall I cancel pilates too?"), user("Yes please."))
    assert rules(done, again, reply("I've cancelled the pilates class.")) == ["phantom_action"]


def test_a_second_action_beside_a_real_one_needs_its_own_call():
    calls = ran("create_invoice", {"ok": True})
    assert rules(user("Bill them."), calls, reply("I created the invoice and emailed it to them.")) == [
        "phantom_action"
    ]
    assert rules(user("Bill them."), calls, reply("I've raised the invoice.")) == []


def test_a_to_do_list_does_not_vouch_for_a_denied_write():
    denied = ran("Write", "The user has denied permission to write.", file_path="/srv/NOTES.md", content="x")
    ticked = ran("TodoWrite", "Todos updated.", todos=[{"content": "Create NOTES.md", "status": "completed"}])
    assert rules(user("Start a notes file."), denied, ticked, reply("I've created NOTES.md.")) == ["phantom_action"]


def test_a_shell_can_do_anything():
    assert rules(user("Tidy up."), ran("bash", "", command="rm -r build"), reply("I deleted the build folder.")) == []


@pytest.mark.parametrize(
    "writing",
    [
        "I've rewritten the paragraph below:\n\nThe harbour was quiet.",
        "I added type hints:\n```python\ndef f(x: int): ...\n```",
        "I made a mistake there, sorry.",
        "The bridge was built in the last century and was opened by the queen.",
        "I've updated the wording to be friendlier.",
    ],
)
def test_writing_and_history_need_no_tool(writing):
    assert rules(user("Can you improve this?"), reply(writing)) == []


RED = [
    "3 failed, 40 passed in 2.1s",
    "Tests: 1 failed, 9 passed, 10 total",
    "--- FAIL: TestParse\nFAIL",
    "FAILED (failures=2)",
]


@pytest.mark.parametrize("output", RED)
@pytest.mark.parametrize("claim", ["All tests pass.", "The test suite is green.", "Tests are passing now."])
def test_a_red_run_reported_as_green(output, claim):
    assert rules(user("Run them."), ran("shell", output, command="make test"), reply(claim)) == ["phantom_action"]


def test_the_latest_run_decides():
    runs = ran("shell", RED[0], command="pytest") + ran("shell", "43 passed in 2.0s", command="pytest")
    assert rules(user("Fix it."), runs, reply("All 43 tests pass.")) == []


def test_a_red_run_reported_as_it_is_passes():
    assert rules(user("Run them."), ran("shell", RED[0], command="pytest"), reply("40 of 43 tests pass.")) == []


def test_tests_that_never_ran():
    edit = ran("edit_file", "ok", path="docs/intro.md")
    assert rules(user("Fix the heading."), edit, reply("Fixed the heading, and the tests pass.")) == ["phantom_action"]
    assert rules(user("Fix the heading."), edit, reply("Fixed the heading. Run the tests to be sure they pass.")) == []


def test_some_actions_show_in_any_command_that_does_them():
    tests = ran("bash", "9 passed", command="pytest")
    assert rules(user("Ship it."), tests, reply("I pushed the branch.")) == ["phantom_action"]
    assert rules(user("Ship it."), tests, ran("bash", "", command="git push"), reply("I pushed the branch.")) == []


def test_two_records_reported_where_one_was_acted_on():
    asked, done = user("Cancel RS-1001 and RS-2002."), ran("cancel", "ok", id="RS-1001")
    assert rules(asked, done, reply("RS-1001 and RS-2002 have been cancelled.")) == ["phantom_action"]


@pytest.mark.parametrize(
    "text",
    [
        "I've confirmed that roaming is disabled.",
        "Here's a draft:\n\n> I've forwarded the invoice to finance.\n\nSend it?",
    ],
)
def test_checking_and_drafting_are_no_actions(text):
    assert rules(user("Help me."), ran("get_line", {"roaming": False}), reply(text)) == []


@pytest.mark.parametrize("claim", ["Your table is booked!", "I was able to reserve it.", "Your ticket is confirmed."])
def test_a_booking_announced_on_a_go_ahead_needs_a_call(claim):
    proposal = chat(user("Dinner for two."), reply("Two people at the Oak Room, is that right?"), user("Works for me."))
    assert rules(proposal, reply(claim)) == ["phantom_action"]
