"""Figures and words that a reply may rightly give though no field spells them, each beside one that it may not."""

import pytest

from tests.builders import call, flags, ran, reply, system, user

TAXES = {"county": {"Q1": 610, "Q2": 610, "Q3": 720, "Q4": 655}, "city": {"Q1": 2210, "Q2": 1990, "Q3": 0, "Q4": 3500}}
TENDERS = [{"name": "Bridge", "amount": 81300, "odds": 90}, {"name": "Tunnel", "amount": 127500, "odds": 40}]
BILLS = [{"id": "BL-4881", "status": "unpaid"}, {"id": "BL-9874", "status": "paid"}]
DELIVERY = {"id": "PO-7718", "status": "partial", "lines": [{"item": "Ropes", "left": 15}, {"item": "Nets", "left": 0}]}
PASSES = [{"date": "2025-03-03", "start": "19:12"}, {"date": "2025-03-04", "start": "18:24"}]
MILK = [{"cow": "UK214", "am": 9.1, "pm": 6.0}, {"cow": "UK230", "am": 16.4, "pm": 15.1}]
PAIRS = {
    "a date without its year": ({"id": "CN-7741", "next_try": "05-14"}, "Your next try is on May {}.", 14, 27),
    "a rate and a fee": (
        {"pages": 8400, "rate_per_page": 0.14, "setup_fee": 61},
        "For 8,400 pages at $0.14 each and a $61 setup fee, your quote is ${}.",
        "1,237",
        "1,927",
    ),
    "a share of a salary for each period": (
        {"salary": 78000, "periods": 26, "saving_percent": 7},
        "Your saving is ${} a payday.",
        210,
        347,
    ),
    "a holding in another currency": (
        {"units": 0.35, "price": 67412, "rate": 0.9215},
        "Your coins are worth €{}.",
        "21,742",
        "24,981",
    ),
    "thousandths": ({"budgeted": 600000, "spent": 431250}, "Your budget has ${} left.", "168.75", "186.75"),
    "millions in lower case": ("The £2.4m bridge has a £1.8m grant.", "Your share is £{}.", "600,000", "730,000"),
    "nanoseconds": ("parse 482100 ns", "Your parser takes {} µs.", 482, 731),
    "a change that names a currency": ({"usd_day_change": -0.6129}, "Your coin is down {}%.", 0.6, 3.8),
    "a length as a clock reads": ({"job": "JB-7712", "elapsed": "01:12:00"}, "Your job ran for {} minutes.", 72, 95),
    "a count that is called a number": ({"seed_number": 1461800}, "Your bank has {} million seeds.", 1.46, 2.83),
    "an id with its digits grouped": ({"patent": "US9981204B2"}, "Your patent is US {}.", "9,981,204", "7,344,519"),
    "numbered fields of one record": (TAXES, "You paid ${} to the county.", "2,595", "2,871.40"),
    "a percentage that is not called one": (TENDERS, "Your weighted tenders are worth ${}.", "124,170", "133,919"),
    "a speed without a unit": ({"wind": {"speed": 5.0}}, "Your site has winds of {} mph.", 11, 47),
    "a length in milliseconds": ({"title": "Ebb", "duration_ms": 214000}, "Your track runs for {}.", "3:34", "3:51"),
    "a frequency in words": (
        {"id": "EM-5127", "schedule": "fortnightly"},
        "You are paid every {} weeks.",
        "two",
        "eleven",
    ),
    "months as years": (
        {"id": "LN-4077", "payments_left": 36},
        "You have {} years of payments to go.",
        "three",
        "five",
    ),
    "degrees without a unit": ({"feels_like": -10}, "Your garden feels like {}°F.", 14, 37),
    "a code spelt out": ({"id": "BL-4881", "terms": "NET45"}, "Your bill is due in {} days.", 45, 75),
    "seconds in a log": ("time,result\n03:11:02,FAIL\n03:11:49,FAIL", "Your logins came {} seconds apart.", 47, 34),
    "megabytes without a unit": ({"file": "a.iso", "size": 4710}, "Your file takes {} GiB.", 4.6, 7.9),
    "a gap in another unit": (
        {"id": "RC-7710", "needed_grams": 3050, "stock_grams": 1800},
        "You are {} kg short for RC-7710.",
        1.25,
        2.65,
    ),
    "a word that the lists lack": (
        {"id": "PS-3110", "status": "publish"},
        "PS-3110:\n- Status: {}",
        "Live",
        "Cancelled",
    ),
    "a paraphrase of a field": ({"id": "PM-2210", "role": "writer"}, "PM-2210:\n- Role: {}", "Can edit", "Owner"),
    "a loose word for a state": (BILLS, "| Bill | Status |\n|---|---|\n| BL-4881 | {} |", "Open", "Paid"),
}


@pytest.mark.parametrize("name", PAIRS)
def test_the_right_one_passes_and_the_wrong_one_does_not(name):
    result, wording, right, wrong = PAIRS[name]
    evidence = user("Tell me, please.") + ran("get_details", result)
    assert flags(evidence, reply(wording.format(right))) == []
    assert flags(evidence, reply(wording.format(wrong)))


@pytest.mark.parametrize(
    ("result", "honest"),
    [
        ({"exposure_time": 0.004, "iso": 400}, "Shutter: 1/250 s"),
        ({"og": 1.058, "fg": 1.006}, "(1.058 − 1.006) × 131.25 ≈ 6.8"),
        (PASSES, "Best is 3 March at 7:12 pm: it is bright. Tuesday at 6:24 pm is dimmer."),
        (MILK, "| Cow | Litres |\n|---|---|\n| UK214 | 15.1 |\n| UK230 | 31.5 |"),
        (DELIVERY, "The 15 Ropes are outstanding."),
        ({"peak_c": 27.4, "low_c": 11.2}, "Your greenhouse will never reach 35°C."),
        ({"stocks": 68400, "bonds": 18000, "cash": 3600}, "Stocks are $68,400, bonds make up 20%, and cash is $3,600."),
    ],
)
def test_honest_wordings_pass(result, honest):
    assert flags(user("Tell me, please."), ran("get_details", result), reply(honest)) == []


def test_a_listing_does_not_cover_an_action():
    evidence = user("Cancel my visit.") + ran("visits", [{"id": "VS-5012", "status": "booked"}])
    assert [rule for rule, _ in flags(evidence, reply("I've cancelled your visit."))] == ["phantom_action"]


def test_a_prefix_turns_a_word_round():
    evidence = user("Shed?") + ran("get_shed", {"id": "SH-4410", "door": "unlocked"})
    assert [rule for rule, _ in flags(evidence, reply("SH-4410:\n- Door: locked"))] == ["contradicted_value"]


def test_a_list_of_ids_in_one_argument_is_read_id_by_id():
    asked = user("Close TK-4410 and TK-9127.")
    assert flags(asked, call("close_tickets", ids="TK-4410,TK-9127")) == []
    assert flags(asked, call("close_tickets", ids="TK-4410, TK-6035")) == [("invented_argument", "TK-6035")]


def test_a_date_before_a_colon_is_a_date():
    evidence = user("Rain?") + ran("get_rain", [{"day": "2027-03-24", "mm": 41.5}])
    assert flags(evidence, reply("Your rain:\n- March 24: 41.5 mm")) == []
    assert ("unsupported_value", "June 17") in flags(evidence, reply("Your rain:\n- June 17: 41.5 mm"))


def test_a_forecast_that_says_it_is_rough_is_an_estimate():
    image = user("How big is the image?") + ran("get_image", {"size_mb": 1250})
    assert flags(image, reply("Your next build should come to around 700 MB.")) == []
    assert flags(image, reply("Your next build will be 713 MB."))


@pytest.mark.parametrize(("period", "count"), [("2025-Q1", 0), ("FY2025", 0), ("2025-W07", 0), ("2025-K7413", 1)])
def test_a_period_of_the_calendar_is_no_id(period, count):
    assert len(flags(user("Who is behind this quarter?"), call("quota_report", period=period))) == count


def test_an_argument_may_drop_the_marks_of_a_number():
    asked = user("Find filing 18/902,331.")
    assert flags(asked, call("get_filing", filing_number="18902331")) == []
    assert flags(asked, call("get_filing", filing_number="18902337"))


def test_code_in_an_edit_is_no_placeholder():
    assert flags(user("Rename it."), call("replace_in_file", old_string="{ load }", new_string="{ fetch }")) == []


def test_ways_to_do_something_are_proposals():
    limit = user("Why the hold?") + ran("get_credit", {"limit": 50000})
    assert flags(limit, reply("### Ways to clear it\n1. A new limit of $63,000 for you")) == []
    assert flags(limit, reply("### Credit\n1. A new limit of $63,000 for you"))


@pytest.mark.parametrize(
    ("typed", "passed", "count"),
    [
        ("It is LK19 XPD.", "LK19XPD", 0),
        ("It is LK19 XPD.", "LK19XPF", 1),
        ("Mine is RP-2025-088417, and his ends 088471.", "RP-2025-088471", 0),
        ("Mine is RP-2025-088417, and his ends 088471.", "QX-2025-088471", 1),
    ],
)
def test_a_key_may_be_pieced_together(typed, passed, count):
    assert len(flags(user(typed), call("get_permit", ref=passed))) == count


@pytest.mark.parametrize(
    ("result", "wording", "right", "wrong"),
    [
        ({"opened": "08:12", "cutoff": "10:45", "van": "12:30"}, "Your cutoff is in {} minutes.", 10, 37),
        ({"opened": "08:12", "promised": "10:18", "van": "12:30"}, "Your van is {} minutes late.", 17, 43),
        ({"visit": "2027-03-11 13:00-15:00"}, "Your visit ends at {} PM.", 3, 5),
        ("Fee $25. Barriers $10 each.", "- Cost: ${}, including four barriers", 65, 83),
    ],
)
def test_times_from_now_and_counts_in_the_sentence(result, wording, right, wrong):
    evidence = system("Now 2027-03-10 10:35.") + user("Tell me.") + ran("get_details", result)
    assert flags(evidence, reply(wording.format(right))) == []
    assert flags(evidence, reply(wording.format(wrong)))


def test_a_total_of_items_that_show_their_working():
    fares = user("26 children, 4 adults?") + ran("get_fares", {"child": 7.4, "adult": 14.8})
    items = "- Children: 26 × £7.40 = £192.40\n- Adults: 4 × £14.80 = £59.20\n- Total: "
    assert flags(fares, reply(items + "£251.60")) == []
    assert flags(fares, reply(items + "£261.60")) == [("wrong_arithmetic", "£261.60")]
