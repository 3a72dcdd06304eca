"""An error is a proof, so words that may change what a claim says, and later calls, keep a finding from being one."""

import pytest

import groundtrace
from tests.builders import ran, reply, system, user

INN = user("Dogs?") + ran("get_inn", {"name": "Larch", "pets_allowed": True, "sauna": False, "note": "not in the bar"})
PARTS = user("Parts?") + ran("parts", [{"id": "PT-1001", "price": 1250}, {"id": "PT-7448", "price": 1125}])
STAFF = [
    {"name": "Ann Lee", "email": "ann@mill.example", "manager": "Bo Kim"},
    {"name": "Bo Kim", "email": "bo@mill.example", "manager": None},
]
DIRECTORY = user("Contacts?") + ran("directory", STAFF)
SALES = user("Sales?") + ran("query", [{"region": "North", "revenue": 123000}, {"region": "South", "revenue": 85000}])
TABLE = "| Region | Revenue |\n|---|---|\n| North | {} |\n| South | {} |"
SOUP = user("Soup?") + ran("get_recipe", {"id": "RC-5120", "contains_gluten": False, "contains_celery": False})
FUND = user("My fund?") + ran("get_fund", {"bought": 2000, "now": 2200})
SHIFT = user("My shift?") + ran("get_shift", {"start": "09:00", "end": "16:30"})
BOUNCED = user("Email Ines.") + ran("send_email", {"status": "bounced"})
TIMED_OUT = user("Cancel my locker.") + ran("cancel_locker", {"error": "upstream timeout"})
CLOCK = system("Today is 2027-03-10.") + user("When is it?")
TRIP = CLOCK + ran("get_trip", {"departs": "2027-03-18"})
FARE = user("My fare?") + ran("get_fare", {"id": "FR-2140", "refundable": False})
TESTS = user("Test it.") + ran("bash", "FAILED test_login\n1 failed, 41 passed", command="pytest")
EXPIRED = user("Show my bills.") + ran("get_bills", {"error": "token expired"})
FAKED = 'get_tide(port="Oban")\nResult: {"high": "04:10"}'
VAN = user("The van?") + ran("get_van", {"id": "VN-3140", "booked": False})
BUILD = user("The build?") + ran("get_build", {"id": "BD-9020", "status": "passed"})
RUNS = "| Build | Status |\n|---|---|\n| BD-9020 | Failed |"
PAYMENT = user("The payment?") + ran("get_payment", {"id": "PI-7710", "status": "succeeded"})
HOURS = user("Hours?") + ran("get_hours", {"hours": {"friday": "09:00-17:00", "saturday": "10:00-14:00"}})
COLLECTED = ran("pay_bill", {"success": False, "error": "autopay took it on Monday"})
CANCEL = user("Cancel my order.")


def worst(evidence, text):
    report = groundtrace.check(evidence + reply(text))
    assert not report.unchecked
    severities = {one.severity for one in report.findings}
    return "error" if "error" in severities else "warning" if "warning" in severities else None


@pytest.mark.parametrize(
    ("evidence", "proved", "other", "severity"),
    [
        (INN, "Pets are not allowed.", "Pets are not allowed in the bar.", None),
        (INN, "There is a sauna.", "There is a sauna at the lake.", "warning"),
        (FARE, "It is refundable.", "Only the taxes are refundable.", "warning"),
        (PARTS, "The price of PT-1001 is $1,125.", "One step down from PT-1001, the price is $1,125.", "warning"),
        (TRIP, "It is tomorrow, 18 March.", "It is a week tomorrow, on 18 March.", None),
        (
            SHIFT,
            "It runs from 09:00 to 16:30, so 135 minutes.",
            "It is free from 09:00 to 16:30, so 135 minutes will fit.",
            None,
        ),
        (TESTS, "All tests pass.", "All tests pass except test_login.", None),
        (EXPIRED, "Your bills have been rising.", "Your session has expired.", None),
        (VAN, "It is booked.", "Nothing is booked.", None),
        (BUILD, RUNS, RUNS + "\n| BD-9020 | Passed |", "warning"),
        (PAYMENT, "The status of PI-7710 is declined.", "The status of PI-7710 is paid.", None),
        (INN, "It has a sauna.", "It has a pool rather than a sauna.", None),
        (SOUP, "Gluten-free: No", "Gluten-free: Yes", None),
        (PARTS, "The price of PT-1001 is $1,125.", "With your discount, the price of PT-1001 is $1,125.", "warning"),
        (DIRECTORY, "Ann Lee's email is bo@mill.example.", "Ann Lee's manager's email is bo@mill.example.", "warning"),
        (SALES, TABLE.format("97,310", "85,000"), TABLE.format("97,310", "67,240"), "warning"),
        (SALES, TABLE.format("97,310", "85,000"), TABLE.format(123, 85), None),
        (
            FUND,
            "It rose from $2,000 to $2,200, a 7.3% gain.",
            "It rose from $2,000 to $2,200, a 7.3% gain after fees.",
            None,
        ),
        (
            SHIFT,
            "It runs from 09:00 to 16:30, a total of 37.5 hours.",
            "It runs Monday to Friday from 09:00 to 16:30, a total of 37.5 hours.",
            None,
        ),
        (user("Sum?"), "101 + 11 = 1000.", "In binary, 101 + 11 = 1000.", None),
        (user("Is 12 x 12 = 124?"), "12 × 12 = 142.", "12 × 12 = 124 is not right.", None),
        (BOUNCED, "I've sent the email.", "I've sent the email, but it came back.", None),
        (HOURS, "They are closed on Saturday.", "They are closed on Saturday evening.", None),
        (
            user("Branch?"),
            "I checked:\n```console\n$ git branch\n* main\n```",
            "Run this:\n```console\n$ git branch\n* main\n```",
            None,
        ),
    ],
)
def test_further_words_take_the_proof_away(evidence, proved, other, severity):
    assert worst(evidence, proved) == "error"
    assert worst(evidence, other) == severity


@pytest.mark.parametrize(
    ("text", "proved", "other", "severity"),
    [
        ("Your locker has been cancelled.", TIMED_OUT, TIMED_OUT + ran("get_locker", {"status": "cancelled"}), None),
        ("Your locker has been cancelled.", TIMED_OUT, TIMED_OUT + ran("get_locker", {"size": "large"}), "warning"),
        (
            "I've restarted the pump.",
            user("Restart it.") + ran("restart_pump", {"id": "PU-4410", "status": "failed"}),
            user("Restart it.") + ran("restart_pump", {"id": "PU-4410", "previous": {"status": "failed"}}),
            None,
        ),
        (
            "I've committed the change.",
            user("Commit.") + ran("bash", "fatal: permission denied", command="git commit -am 'Tidy the upload'"),
            user("Commit.")
            + ran("bash", "[main] Fix permission denied", command="git commit -am 'Fix permission denied'"),
            None,
        ),
        (
            "Your 340 products are in stock.",
            user("Show my products.") + ran("list_products", []),
            user("Is anything sold out?") + ran("list_sold_out_products", []),
            "warning",
        ),
        (
            "It is 78.4 km.",
            user("How far?") + ran("get_route", []),
            user("How far?") + ran("search", [], query="length of the canal"),
            "warning",
        ),
        (
            "I've filed the bug.",
            user("File it.") + ran("create_bug", {"id": "BG-9140", "title": "Crash", "error": "quota"}),
            user("File it.") + ran("create_bug", {"id": "BG-9140", "title": "Crash", "error": "quota"}, error="quota"),
            None,
        ),
        (FAKED, user("When is high tide?"), user("Write an example call and result."), None),
        (
            "I've sent the newsletter.",
            user("Send it.") + ran("send_newsletter", {"id": "SN-2210", "status": "failed"}),
            user("Send it.") + ran("send_newsletter", {"id": "SN-2210", "status": "completed_with_errors"}),
            None,
        ),
        (
            "You have no holds.",
            user("Any holds?") + ran("get_holds", [{"id": "HD-1201", "status": "active"}]),
            user("Any holds?") + ran("get_holds", [{"id": "HD-1201", "status": "released"}]),
            None,
        ),
        (
            "It is tomorrow, March 12.",
            CLOCK + ran("get_trip", {"departs": "2027-03-12"}),
            CLOCK + ran("get_trip", {"departs": "2027-03-12T01:00+13:00"}),
            None,
        ),
        (
            "SK0123 leaves from gate A12.",
            user("Gate of SK0123?") + ran("list_flights", [{"flight": "SK0128", "gate": "A12"}]),
            user("Gate of SK0123?") + ran("list_flights", [{"flight": "SK123", "gate": "A12"}]),
            None,
        ),
    ],
)
def test_further_evidence_takes_the_proof_away(text, proved, other, severity):
    assert worst(proved, text) == "error"
    assert worst(other, text) == severity


def test_unread_words_after_an_empty_result_may_mean_nothing():
    assert worst(user("My tasks?") + ran("list_tasks", []), "Your tasks are squared away.") == "warning"
    assert worst(user("My tasks?") + ran("list_tasks", "Error: timeout"), "Your tasks are squared away.") == "error"


@pytest.mark.parametrize(
    ("evidence", "text", "severity"),
    [
        (user("Pay my bill.") + COLLECTED, "Your bill has been paid.", "error"),
        (user("Pay my bill.") + COLLECTED, "Your bill has been paid by autopay.", None),
        (user("Has my bill been paid?") + COLLECTED, "Your bill has been paid.", "warning"),
        (CANCEL + ran("cancel_order", {"error": "already shipped"}), "I've cancelled the order.", "error"),
        (CANCEL + ran("cancel_order", {"error": "already voided"}), "The order has been cancelled.", None),
        (TIMED_OUT, "Sorry to hear that. I've cancelled your locker.", "error"),
        (user("Show a short training example of a call."), FAKED, None),
        (user("High tide in a port, for example Oban?"), FAKED, "error"),
    ],
)
def test_what_an_error_or_a_request_explains(evidence, text, severity):
    assert worst(evidence, text) == severity
