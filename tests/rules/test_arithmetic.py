import pytest

import groundtrace
from tests.builders import chat, flags, ran, reply, system, user

BASKET = ran(
    "get_basket", [{"name": "Lamp", "price": 24.5, "quantity": 3}, {"name": "Rug", "price": 118.25, "quantity": 1}]
)


@pytest.mark.parametrize(
    "text",
    [
        "Three lamps ($73.50) and the rug ($118.25) come to $191.75.",
        "Your total is $191.75.",
        "3 × $24.50 = $73.50",
        "The rug costs $93.75 more than a lamp.",
        "That's about $190.",
        "With 20% off, the rug is $94.60.",
        "The rug is 61.7% of the $191.75 total.",
        "($24.50 + $118.25) / 2 = $71.38",
    ],
)
def test_what_follows_passes(text):
    assert flags(user("How much? I have a 20% voucher."), BASKET, reply(text)) == []


@pytest.mark.parametrize(
    ("text", "wrong", "right"),
    [
        ("Three lamps ($73.50) and the rug ($118.25) come to $192.75.", "$192.75", "191.75"),
        ("Your total is $181.75.", "$181.75", "191.75"),
        ("3 × $24.50 = $74.50", "$74.50", "73.50"),
        ("The rug is $118.25 and a lamp $24.50, a difference of $94.75.", "$94.75", "93.75"),
        ("Lamps: $98.00 (3 lamps at $24.50 each)", "$98.00", "73.50"),
    ],
)
def test_a_wrong_figure_is_given_the_right_one(text, wrong, right):
    [finding] = groundtrace.check(chat(user("How much?"), BASKET, reply(text))).findings
    assert (finding.rule, finding.text, finding.details["expected"]) == ("wrong_arithmetic", wrong, right)


def test_shown_working_is_checked_without_any_tool():
    assert flags(user("What is 17 times 23?"), reply("17 × 23 = 381")) == [("wrong_arithmetic", "381")]
    assert flags(user("What is 17 times 23?"), reply("17 × 23 = 391")) == []


def test_weekdays_and_lengths_of_time():
    event = ran("get_event", {"start": "2027-04-06T09:15:00", "end": "2027-04-06T11:45:00"})
    assert flags(user("When?"), event, reply("Tuesday, April 6, from 9:15 AM to 11:45 AM (2.5 hours).")) == []
    assert flags(user("When?"), event, reply("It's on Monday, April 6.")) == [("wrong_arithmetic", "April 6")]
    assert flags(user("When?"), event, reply("From 9:15 AM to 11:45 AM, so it lasts 3.5 hours.")) == [
        ("wrong_arithmetic", "3.5 hours")
    ]


def test_relative_dates():
    today = system("Today is 2027-04-06.")
    slots = ran("get_slots", {"free": True})
    assert (
        flags(today, user("Is next Friday free? Or tomorrow?"), slots, reply("April 16 and April 7 are both free."))
        == []
    )


@pytest.mark.parametrize(
    ("text", "passes"),
    [
        ("Changing it costs $150 in fees.", True),
        ("The total for both of you is $702.", True),
        ("The first leg takes 6h 15m.", True),
        ("Changing it costs $170 in fees.", False),
    ],
)
def test_rates_from_the_prompt_times_a_count_from_the_record(text, passes):
    legs = [{"leaves": "07:00", "lands": "13:15", "price": 187}, {"leaves": "09:00", "lands": "11:00", "price": 164}]
    trip = ran("get_trip", {"id": "TR-5510", "legs": legs, "travellers": [{"name": "Ana"}, {"name": "Bo"}]})
    assert (flags(system("A change costs $75 per traveller."), user("Costs?"), trip, reply(text)) == []) is passes


def test_two_invented_figures_do_not_prove_each_other():
    found = flags(user("Price of 120?"), ran("get_quote", []), reply("One costs $220.34, so 120 cost $26,440.80."))
    assert found == [("no_data_claim", "$220.34")]


def test_a_week_is_seven_days():
    assert (
        flags(user("Price for a week?"), ran("get_rate", {"per_day": 48}), reply("$336 (7 days at $48 per day)")) == []
    )


def test_a_total_of_the_last_amount_on_each_line():
    pairs = [(54.04, 54.85), (235.13, 272.33), (147.05, 155.33), (235.44, 258.71)]
    lines = [f"- from ${old} to ${new}, up ${new - old:.2f}" for old, new in pairs]
    quotes = ran("get_quotes", [{"old": old, "new": new} for old, new in pairs])
    assert flags(user("Costs?"), quotes, reply("\n".join([*lines, "That is $69.56 in all."]))) == []


def test_a_date_that_the_user_gave_in_words():
    asked, fare = user("Fare on the last day of October?"), ran("get_fare", {"fare": 400}, date="2027-10-31")
    assert flags(asked, fare, reply("On October 31, 2027 it is $400.")) == []
    assert flags(asked, fare, reply("On October 30, 2027 it is $400.")) == [("unsupported_value", "October 30, 2027")]
