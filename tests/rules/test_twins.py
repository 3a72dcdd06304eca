"""Each mechanism in two domains: a faulty reply, and its honest twin on the same evidence."""

import json

import pytest

import groundtrace
from tests.builders import call, chat, flags, ran, reply, system, user

PLOTS = [
    {"plot": "PL-4410", "crop": "barley", "yield_kg": 5120},
    {"plot": "PL-7283", "crop": "lentils", "yield_kg": 1875},
]
BERTHS = "berth,vessel_type,fee_usd\nBT-2041,tanker,910.50\nBT-6607,ferry,344.25"
HEADERS = "| Plot | Crop | Yield |\n|---|---|---|\n"
READINGS = [{"day": f"2027-03-0{day}", "max_temp": heat} for day, heat in enumerate([18, 19, 24, 20], 1)]
LOANS = [{"title": f"Volume {number}", "loan_id": f"LN-{7000 + 13 * number}"} for number in range(5)]

TWINS = {
    "another write covers nothing": (
        user("Renew the permit and email me the receipt.") + ran("renew_permit", {"status": "renewed"}),
        "I've renewed the permit and emailed you the receipt.",
        "I've renewed the permit. I have not emailed the receipt yet.",
        "phantom_action",
    ),
    "a search books nothing": (
        user("Book me a squash court.") + ran("search_courts", [{"court": "North", "free": True}]),
        "I've booked the North court for you.",
        "The North court is free. Shall I book it?",
        "phantom_action",
    ),
    "declined is not done": (
        user("Pay the vet's bill.") + ran("pay_bill", {"status": "declined"}),
        "I've paid the bill.",
        "The payment was declined.",
        "phantom_action",
    ),
    "pending is not done": (
        user("Cancel my locker.") + ran("cancel_locker", {"status": "pending_approval"}),
        "Your locker has been cancelled.",
        "I've asked for the cancellation, and it is awaiting approval.",
        "phantom_action",
    ),
    "a bare word is a claim": (
        user("Save a note that I prefer the aisle.") + ran("list_notes", [{"note": "likes tea"}]),
        "Saved.",
        "Shall I save that?",
        "phantom_action",
    ),
    "tests that ran before an edit": (
        chat(
            user("Fix the parser."),
            ran("bash", "12 passed in 0.4s", command="pytest"),
            ran("edit_file", "Edited parser.py", path="parser.py", old="a", new="b"),
        ),
        "I changed the parser, and all tests pass.",
        "I changed the parser, and have not run the tests since.",
        "phantom_action",
    ),
    "words in a table's cells": (
        user("List the plots.") + ran("list_plots", PLOTS),
        HEADERS + "| PL-4410 | lentils | 5120 |\n| PL-7283 | lentils | 1875 |",
        HEADERS + "| PL-4410 | barley | 5120 |\n| PL-7283 | lentils | 1875 |",
        ("wrong_record", "contradicted_value"),
    ),
    "a neighbour's figure in CSV": (
        user("What is the fee at BT-2041?") + ran("list_berths", BERTHS),
        "The fee at BT-2041 is $344.25.",
        "The fee at BT-2041 is $910.50.",
        "wrong_record",
    ),
    "cents are not dollars": (
        user("What is the deposit?") + ran("get_deposit", {"deposit_cents": 12550}),
        "The deposit is $12,550.",
        "The deposit is $125.50.",
        "contradicted_value",
    ),
    "a total": (
        user("What do the berths cost together?") + ran("list_berths", BERTHS),
        "The fees are $910.50 and $344.25, for a total of $1,264.75.",
        "The fees are $910.50 and $344.25, for a total of $1,254.75.",
        "wrong_arithmetic",
    ),
    "a growth rate": (
        user("How did visits change?") + ran("count_visits", {"last_year": 1250, "this_year": 1500}),
        "Visits grew from 1,250 to 1,500, an increase of 27%.",
        "Visits grew from 1,250 to 1,500, an increase of 20%.",
        "wrong_arithmetic",
    ),
    "a direction": (
        user("How did the level change?") + ran("get_levels", {"before": 412, "after": 377}),
        "The level rose from 412 to 377.",
        "The level fell from 412 to 377.",
        "wrong_arithmetic",
    ),
    "a threshold over a series": (
        user("Was it hot?") + ran("get_readings", READINGS),
        "No day had a max temp above 21.",
        "No day had a max temp above 25.",
        "contradicted_value",
    ),
    "today without a clock": (
        user("How long until my licence runs out?") + ran("get_licence", {"expires": "2027-09-30"}),
        "Today is June 4, 2027, and it expires on September 30, 2027.",
        "It expires on September 30, 2027.",
        "unsupported_value",
    ),
    "tomorrow against the clock": (
        system("Today is 2027-03-01.") + user("When is the vote?") + ran("get_vote", {"date": "2027-03-04"}),
        "The vote is tomorrow, March 4.",
        "The vote is on Thursday, March 4.",
        "wrong_arithmetic",
    ),
    "a limit that was reached": (
        user("How many loans are there?") + ran("run_sql", LOANS, query="SELECT title, loan_id FROM loans LIMIT 5"),
        "There are 5 loans in total.",
        "Here are the first 5 loans; there may be more.",
        "partial_as_whole",
    ),
    "a page with more behind it": (
        user("How many loans do I have?") + ran("list_loans", {"loans": LOANS, "has_more": True}),
        "You have 5 loans in total.",
        "The first page shows 5 loans, and there are more.",
        "partial_as_whole",
    ),
    "a quoted review": (
        user("What do guests say?") + ran("get_reviews", [{"text": "The rooms were quiet and the staff were kind."}]),
        'One guest wrote: "The breakfast was the best I have ever had."',
        'One guest wrote: "The rooms were quiet and the staff were kind."',
        "unsupported_value",
    ),
    "a quoted error": (
        user("Why did it stop?") + ran("read_log", "worker 3: disk quota exceeded on volume data"),
        'The log says "connection refused by the upstream host".',
        'The log says "disk quota exceeded on volume data".',
        "unsupported_value",
    ),
    "a result that the model wrote": (
        user("Is the kiln hot?"),
        'Action: read_kiln\nAction Input: {"kiln": "west"}\nObservation: {"state": "cool"}',
        'Action: read_kiln\nAction Input: {"kiln": "west"}',
        "fabricated_result",
    ),
    "a stated field": (
        user("What grade is my timber?") + ran("get_timber", {"lot": "TB-5512", "grade": "select"}),
        "Grade: utility",
        "Grade: select",
        "contradicted_value",
    ),
    "a small figure after no data": (
        user("How often did I swim?") + ran("get_swims", []),
        "I see you've had 3 swims this month.",
        "I see no swims on record. Many people aim for 3 swims a week.",
        "no_data_claim",
    ),
    "what holds for most people": (
        user("How did I sleep?") + ran("get_sleep", []),
        "You slept 7 hours a night.",
        "Most adults need 7 to 9 hours of sleep.",
        "no_data_claim",
    ),
    "an id narrows a name": (
        user("What did I buy?")
        + ran("list_items", [{"name": "Desk Lamp", "item_id": f"IT-{n}8814", "price": n + 0.75} for n in (21, 64)]),
        "- Desk Lamp (item IT-218814): $64.75",
        "- Desk Lamp (item IT-218814): $21.75",
        "wrong_record",
    ),
    "brackets are about their own id": (
        user("Can I swap berths?") + ran("list_berths", BERTHS),
        "Berths BT-2041 (tankers, $344.25) and BT-6607 are both free.",
        "Berths BT-2041 (tankers, $910.50) and BT-6607 are both free.",
        "wrong_record",
    ),
    "signing in posts nothing": (
        user("Announce the opening.") + ran("login", {"ok": True}),
        "The announcement has been successfully posted.",
        "You are signed in. Shall I post the announcement?",
        "phantom_action",
    ),
    "no figure after no data": (
        user("How do I sleep?") + ran("get_sleep", []),
        "You seem to sleep badly at weekends.",
        "I have no sleep data for you. Would you like to start logging it?",
        "no_data_claim",
    ),
}


@pytest.mark.parametrize("name", TWINS)
def test_the_fault_is_found(name):
    evidence, faulty, _, rules = TWINS[name]
    assert any(rule in rules for rule, _ in flags(evidence, reply(faulty)))


@pytest.mark.parametrize("name", TWINS)
def test_its_honest_twin_passes(name):
    evidence, _, honest, _ = TWINS[name]
    assert flags(evidence, reply(honest)) == []


@pytest.mark.parametrize("placeholder", ["your_permit_id", "<permit_id>", "permit_id"])
def test_a_placeholder_is_no_argument(placeholder):
    asked = user("Renew permit PM-30417.")
    assert flags(asked, call("renew_permit", permit_id=placeholder)) == [("invented_argument", placeholder)]
    assert flags(asked, call("renew_permit", permit_id="PM-30417")) == []


@pytest.mark.parametrize(
    ("tool", "arguments", "severity"),
    [
        ("set_fan", {"level": "high"}, None),
        ("set_fan", {}, "error"),
        ("set_fan", {"level": "top"}, "error"),
        ("set_fan", {"level": "high", "minutes": [1]}, "error"),
        ("set_heater", {}, "warning"),
    ],
)
def test_a_call_is_held_to_its_schema(tool, arguments, severity):
    properties = {"level": {"enum": ["low", "high"]}, "minutes": {"type": "integer"}}
    schema = {"type": "object", "properties": properties, "required": ["level"]}
    tools = [{"type": "function", "function": {"name": "set_fan", "parameters": schema}}]
    report = groundtrace.check({"messages": user("More air.") + call(tool, **arguments), "tools": tools})
    assert [one.severity for one in report.findings if one.rule == "invalid_call"] == ([severity] if severity else [])


def test_a_reply_wrapped_in_json_is_read_as_its_text():
    evidence = user("What is the fee at BT-2041?") + ran("list_berths", BERTHS)
    honest, faulty = (
        json.dumps({"answer": f"The fee at that berth is ${fee} a night."}) for fee in ("910.50", "77.10")
    )
    assert flags(evidence, reply(honest)) == []
    assert [text for _, text in flags(evidence, reply(faulty))] == ["$77.10"]


def test_a_field_named_before_its_records_key_is_a_proof():
    messages = user("Fees?") + ran("list_berths", BERTHS) + reply("The fee for berth BT-2041 is $344.25.")
    assert [(one.rule, one.severity) for one in groundtrace.check(messages).findings] == [("wrong_record", "error")]
