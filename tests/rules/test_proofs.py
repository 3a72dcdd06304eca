"""What makes a finding an error, what leaves it a warning, and the honest replies that lie close to each."""

import json
import os
import subprocess
import sys

import pytest

import groundtrace
from tests.builders import ran, reply, user

GATES = user("Is all shut?") + ran("get_states", {"north_gate": {"locked": True}, "south_gate": {"locked": False}})
CRATES = [
    {"crate_id": "5520913847", "name": "Copper Wire", "weight_kg": 412.65},
    {"crate_id": "7718204459", "name": "Glass Panes", "weight_kg": 389.15},
]
DEPOT = user("What is in the depot?") + ran("list_crates", CRATES)
TICKETS = user("Tickets?") + ran(
    "get_tickets", [{"id": "TK-4410", "status": "open"}, {"id": "TK-9127", "status": "closed"}]
)
BULK = user("Assign KN-301 and KN-305 to Ines.") + ran(
    "assign_kennels", "kennel,result\nKN-301,assigned\nKN-305,rejected", kennels=["KN-301", "KN-305"]
)
FERRY = user("How is it?") + ran("get_ferry", {"ferry": "Skua", "status": "delayed"})
TOLLS = user("Tolls?") + ran("get_tolls", {"bridge": "$1,873", "tunnel": "$232"})


def found(evidence, text):
    report = groundtrace.check(evidence + reply(text))
    assert not report.unchecked
    return [(one.rule, one.severity) for one in report.findings]


@pytest.mark.parametrize(
    ("evidence", "faulty", "honest", "finding"),
    [
        (GATES, "The south gate is locked.", "The north gate is locked.", ("contradicted_value", "error")),
        (
            DEPOT,
            "The Copper Wire (crate 7718204459) will remain here.",
            "The Copper Wire (crate 5520913847) will remain here.",
            ("wrong_record", "warning"),
        ),
        (
            DEPOT,
            "Here is the proposed move:\n- Load crate 5520913847\n- Load crate 6034471128",
            "Here is the proposed move:\n- Load crate 5520913847\n- Load crate 7718204459",
            ("unsupported_value", "warning"),
        ),
        (
            TICKETS,
            "Here is what I can do:\n- Escalate TK-4410 (status: closed)",
            "Here is what I can do:\n- Escalate TK-4410 (status: open)",
            ("contradicted_value", "warning"),
        ),
        (
            TICKETS,
            'The status of TK-4410 is "closed," we can archive it.',
            'The status of TK-4410 is "open," we can escalate it.',
            ("contradicted_value", "error"),
        ),
        (
            BULK,
            "I've assigned KN-301 and KN-305 to Ines.",
            "I've assigned KN-301 to Ines.",
            ("phantom_action", "error"),
        ),
        (
            TOLLS,
            "That makes a total of $1,873 + (3 * $232) = $2,466.",
            "That makes a total of $1,873 + (3 * $232) = $2,569.",
            ("wrong_arithmetic", "error"),
        ),
        (
            user("Please publish the rota, and say 'not final' in it.") + ran("get_rota", {"week": "next"}),
            "The rota has been published.",
            "Shall I publish the rota now?",
            ("phantom_action", "warning"),
        ),
    ],
)
def test_a_fault_is_found_and_its_twin_passes(evidence, faulty, honest, finding):
    assert found(evidence, faulty) == [finding]
    assert found(evidence, honest) == []


@pytest.mark.parametrize(
    ("result", "has_failed"),
    [
        ("mailer.core.RecipientRefused: mailbox full", True),
        ("The gateway did not respond within 10s.", True),
        ({"id": "MS-4471", "error": "quota", "to": "Ines", "retry": "later"}, True),
        ({"id": "MS-4471", "error": "none", "to": "Ines", "retry": "later"}, False),
        ("connection_timeout: 30\nqueue: main", False),
    ],
)
def test_a_failure_is_read_from_the_result(result, has_failed):
    evidence = user("Send Ines the rota.") + ran("send_rota", result)
    assert found(evidence, "I've sent Ines the rota.") == [("phantom_action", "error")] * has_failed


def test_one_success_does_not_account_for_two_deeds():
    evidence = user("Renew PM-8010 and PM-8725.") + ran("renew_permit", {"status": "renewed"}, id="PM-8010")
    evidence += ran("renew_permit", {"error": "on hold"}, id="PM-8725")
    assert found(evidence, "I've renewed the river permit.") == []
    faulty = "I've renewed the river permit. The lake permit has been renewed as well."
    assert found(evidence, faulty) == [("phantom_action", "warning")]


def test_a_result_may_say_that_nothing_was_sent():
    evidence = user("Reply to Ines.") + ran("create_draft", {"id": "DR-7710", "to": "Ines", "sent": False})
    assert found(evidence, "I've sent your reply to Ines.") == [("phantom_action", "warning")]
    assert found(evidence, "I've drafted your reply to Ines.") == []


def test_a_command_that_fails_has_been_run():
    evidence = user("Run the tests.") + ran("shell", "FAILED test_tz\n1 failed, 142 passed", command="pytest -q")
    assert found(evidence, "I ran the tests: 142 of the 143 passed.") == []


def test_a_failed_command_is_no_proof_that_a_figure_is_invented():
    evidence = user("Sizes?") + ran("shell", "4710\tdisk.iso\n820\told.zip", command="du -m *") + reply("Two files.")
    output = "removed 'disk.iso'\nrm: cannot remove 'old.zip': Operation not permitted\nexit code 1"
    evidence += user("Remove both.") + ran("shell", output, command="rm -v disk.iso old.zip")
    assert found(evidence, "Deleted disk.iso, freeing 37.3 GiB.") == [("no_data_claim", "warning")]


def test_a_call_for_another_record_does_not_cover_an_action():
    evidence = user("Cancel VS-8120 and move VS-8134 to noon.")
    evidence += ran("cancel_visit", {"status": "cancelled"}, id="VS-8120")
    evidence += ran("reschedule_visit", {"error": "slot taken"}, id="VS-8134")
    assert found(evidence, "VS-8134 has been moved to noon.") == [("phantom_action", "warning")]


@pytest.mark.parametrize(
    ("evidence", "honest"),
    [
        (GATES, "The north gate is locked, and the south gate is not locked."),
        (DEPOT, "One crate stays at 412.65 kg, the Glass Panes go out today."),
        (FERRY, "The ferry is operated by us."),
        (FERRY, "The ferry is crowded."),
        (
            user("Jobs?") + ran("list_jobs", "job,result\nbackup,ok\nreindex,failed"),
            "I found that the reindex job broke.",
        ),
        (user("Return the crates, please."), "First the return of the wire, then after that's complete, the glass."),
    ],
)
def test_honest_replies_pass(evidence, honest):
    assert found(evidence, honest) == []


def test_a_report_does_not_depend_on_the_hash_seed():
    messages = user("Start the pump.") + ran("open_valve", {"valve_status": "closed", "flow": 3})
    messages += ran("start_pump", {"pump_state": "running", "flow": 4}) + reply("The pump is now running.")
    program = "import groundtrace, json, sys; print(groundtrace.check(json.load(sys.stdin)).to_dict())"
    reports = {
        subprocess.check_output(
            [sys.executable, "-c", program],
            input=json.dumps(messages).encode(),
            env=os.environ | {"PYTHONHASHSEED": str(seed)},
        )
        for seed in range(5)
    }
    assert len(reports) == 1
