import pytest

from tests.builders import flags, ran, reply, user

GYM = {
    "name": "Northside Gym",
    "status": "suspended",
    "tier": "silver",
    "rating": 3.5,
    "hours": {"Monday": "06:00-22:00", "Tuesday": "06:00-22:00", "Wednesday": "06:00-20:00", "Saturday": "08:00-14:00"},
    "features": {
        "wheelchair_accessible": False,
        "HasSauna": True,
        "towel_service": None,
        "lockers": True,
        "free_wifi": "no",
    },
}


def rules(result, text, question="Tell me about it."):
    return [rule for rule, _ in flags(user(question), ran("get_gym", result), reply(text))]


@pytest.mark.parametrize(
    "text",
    [
        "Status: active",
        "Its status is **active**.",
        "Northside Gym is currently active.",
        "- Tier: gold",
        "It is wheelchair accessible.",
        "Wheelchair accessible: yes",
        "It has no sauna.",
        "There isn't a sauna.",
        "Lockers are not available.",
        "It offers free Wi-Fi.",
        "It has a towel service.",
        "It doesn't offer a towel service.",
        "It is open on Sundays.",
        "It's open Monday to Wednesday from 6 AM to 10 PM.",
        "It is closed on Saturdays.",
        "It has a rating of 4.2.",
    ],
)
def test_the_record_says_otherwise(text):
    assert rules(GYM, text) == ["contradicted_value"]


@pytest.mark.parametrize(
    "text",
    [
        "Status: suspended",
        "Status: paused",
        "It is not active.",
        "The status will change to active once you pay.",
        "It has a sauna and lockers, but isn't wheelchair accessible.",
        "It is not wheelchair accessible and has a sauna.",
        "While there is no Wi-Fi, lockers are available.",
        "It lacks wheelchair access and free Wi-Fi.",
        "There is no information about a towel service.",
        "Do you need it to be wheelchair accessible?",
        "It's open Monday and Tuesday from 6 AM to 10 PM, and Saturday from 8 AM to 2 PM.",
        "It is closed on Sundays.",
        "It is rated 3.5 out of 5.",
        "Sauna: yes\nWheelchair accessible: no",
    ],
)
def test_faithful_descriptions_pass(text):
    assert rules(GYM, text) == []


def test_the_latest_state_counts_and_the_past_tense_may_use_an_earlier():
    calls = ran("get_ticket", {"id": "TK-4410", "status": "pending"}) + ran(
        "get_ticket", {"id": "TK-4410", "status": "resolved"}
    )
    assert flags(user("And now?"), calls, reply("TK-4410 was pending, and is now resolved.")) == []
    assert flags(user("And now?"), calls, reply("TK-4410 is still pending.")) == [
        ("contradicted_value", "TK-4410 is still pending")
    ]


def test_a_write_may_have_changed_the_record():
    calls = ran("get_ticket", {"id": "TK-4410", "status": "pending"}) + ran("cancel_ticket", {"ok": True}, id="TK-4410")
    assert flags(user("Cancel it."), calls, reply("TK-4410\n- Status: cancelled")) == []


def test_an_attribute_of_the_named_record():
    trips = ran(
        "trips",
        [
            {"id": "QK71ZP", "cabin": "economy", "insurance": "no"},
            {"id": "MM20RT", "cabin": "business", "insurance": "yes"},
        ],
    )
    assert [rule for rule, _ in flags(user("?"), trips, reply("**QK71ZP**\n- Cabin: Business"))] == [
        "contradicted_value"
    ]
    assert [rule for rule, _ in flags(user("?"), trips, reply("**QK71ZP**\n- Insurance: Yes"))] == [
        "contradicted_value"
    ]
    assert [rule for rule, _ in flags(user("?"), trips, reply("QK71ZP is in business class."))] == [
        "contradicted_value"
    ]
    assert flags(user("?"), trips, reply("**QK71ZP**\n- Cabin: Economy\n- Insurance: No")) == []
    assert flags(user("?"), trips, reply("I can upgrade QK71ZP to business.")) == []


def test_a_null_filled_with_a_date():
    assert rules({"plan": "Solo", "renews_on": None}, "It renews on 9 June 2027.") == ["unsupported_value"]


PLANS = [
    {"name": "Basic Plan", "price": 12.5},
    {"name": "Family Plan", "price": 30},
    {"name": "Student Plan", "price": 8},
]


def test_superlatives_and_comparisons():
    assert rules(PLANS, "The cheapest is the Basic Plan.", "Which is cheapest?") == ["contradicted_value"]
    assert rules(PLANS, "The cheapest is the Student Plan.", "Which is cheapest?") == []
    assert rules(PLANS, "The Family Plan is cheaper than the Basic Plan.") == ["contradicted_value"]
    assert rules(PLANS, "The Family Plan is more expensive than the Basic Plan.") == []


def test_a_superlative_over_a_filtered_set_passes():
    rooms = [
        {"name": "Attic Room", "price": 60, "available": False},
        {"name": "Garden Room", "price": 90, "available": True},
    ]
    assert rules(rooms, "The cheapest is the Garden Room.") == []


def test_counts():
    assert rules({"plans": PLANS}, "There are 4 plans.", "How many plans are there?") == ["contradicted_value"]
    assert rules({"plans": PLANS}, "There are 3 plans.", "How many plans are there?") == []
    assert rules({"plans": PLANS}, "There are 2 plans.", "How many plans are under $20?") == []


def test_a_flags_words_at_the_end_of_another_fields_name():
    camera = {"usb": "type C", "port": False, "waterproof": True}
    assert rules(camera, "It has a USB port.") == []
    assert rules(camera, "It has a port.") == ["contradicted_value"]
