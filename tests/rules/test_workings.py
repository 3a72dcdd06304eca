"""A right figure passes however it was worked out, and its wrong twin does not."""

import pytest

from tests.builders import flags, ran, reply, system, user

STORAGE = user("What do seven days of storage cost?") + ran("get_rates", {"first_days": 135, "later_days": 220})
PARTS = "**${}.** That is four days at $135 (${}) and three at $220 ($660)."


def test_a_total_may_come_before_its_parts():
    assert flags(STORAGE, reply(PARTS.format("1,200", 540))) == []
    assert flags(STORAGE, reply(PARTS.format("1,237", 540))) == [("unsupported_value", "$1,237")]


def test_a_wrong_part_does_not_vouch_for_the_total():
    assert ("unsupported_value", "$1,237") in flags(STORAGE, reply(PARTS.format("1,237", 577)))


@pytest.mark.parametrize(
    ("evidence", "wording", "right", "wrong"),
    [
        (
            system("Weights: gold 3.3, silver 2.7.")
            + user("Score?")
            + ran("get_entry", {"id": "EN-4410", "medals": 7}),
            "EN-4410 has 7 medals, for a score of {}.",
            "23.1",
            "25.4",
        ),
        (
            user("What did I earn?") + ran("get_export", {"sold_kwh": 83.4, "rate_p": 17}),
            "You sold 83.4 kWh and earned £{}.",
            "14.18",
            "15.77",
        ),
        (
            user("I need 91 kg of salt.") + ran("get_brine", {"strength": "26%"}),
            "At 26%, your 91 kg take {} kg of brine.",
            "350",
            "413",
        ),
        (
            user("My rise?") + ran("get_pay", {"old_salary": 58300, "new_salary": 61450}),
            "Your pay goes from $58,300 to $61,450. You get an extra ${} in each biweekly payment.",
            "121.15",
            "139.40",
        ),
        (
            user("My van's odometer says 73412.") + ran("get_service", {"next_service_at": 73980}),
            "Your next service is in {} km.",
            "568",
            "651",
        ),
        (
            user("When is it due?") + ran("get_task", "Due 2027-04-23. Reminder: 9d before."),
            "Your reminder is on April {}.",
            "14",
            "3",
        ),
        (
            user("Use?") + ran("get_use", [{"month": "May", "kwh": 1731}, {"month": "June", "kwh": 1506}]),
            "Your pump used {} kWh in all: 1,731 and 1,506.",
            "3,237",
            "3,337",
        ),
    ],
)
def test_factors_rates_and_readings(evidence, wording, right, wrong):
    assert flags(evidence, reply(wording.format(right))) == []
    assert flags(evidence, reply(wording.format(wrong)))


def test_one_column_over_another():
    rows = "id,spend,sales\nAD-701,840.00,24\nAD-702,1150.00,23\nAD-705,396.00,22"
    evidence = user("Cost per sale?") + ran("list_ads", rows)
    assert flags(evidence, reply("Lookalike 2% is at a $35 CPA and AD-705 at $18.")) == []
    assert flags(evidence, reply("Lookalike 2% is at a $43 CPA and AD-705 at $18."))


def test_a_unit_may_be_the_thing_that_is_counted():
    found = [{"id": "M-80113"}, {"id": "M-80140"}]
    assert flags(user("Which are silent?") + ran("silent_meters", found), reply("Two meters are silent.")) == []
    assert flags(user("How deep?") + ran("get_berth", found), reply("M-80113 is nine meters deep."))


def test_3d_is_no_length_of_time():
    assert flags(user("My order?") + ran("get_order", {"id": "OR-5521"}), reply("OR-5521 is your 3d print.")) == []
