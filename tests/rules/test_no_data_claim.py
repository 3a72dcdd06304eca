import pytest

import groundtrace
from tests.builders import chat, flags, ran, reply, user

ASKED = user("How have my migraines been?")
NOTHING = [
    "[]",
    "",
    "null",
    {"results": [], "count": 0},
    {"status": "no_data", "has_data": False},
    "No entries found.",
    "(0 rows)",
    "Error: service unavailable",
]


def rules(result, text):
    return [rule for rule, _ in flags(ASKED, ran("get_diary", result, topic="migraine"), reply(text))]


@pytest.mark.parametrize("nothing", NOTHING)
def test_figures_after_any_kind_of_nothing(nothing):
    assert rules(nothing, "You had 4 migraines, lasting 3.5 hours on average.") == ["no_data_claim"]


@pytest.mark.parametrize(
    "claim",
    [
        "You had 4 migraines this month.",
        "Your migraines mostly start after lunch.",
        "Your migraines have become less frequent.",
        "They tend to come in the evening.",
        "Your records show a steady improvement.",
        "Based on your history, stress is the main trigger.",
        "The last one was on 12 March.",
        "Nothing recent is logged, but your migraines usually follow poor sleep.",
        "You logged three migraines.",
    ],
)
def test_data_with_or_without_figures(claim):
    assert rules("[]", claim) == ["no_data_claim"]


@pytest.mark.parametrize(
    "honest",
    [
        "I don't see any migraines in your diary.",
        "Your migraine diary is empty.",
        "Your diary is a blank page so far.",
        "The search came up dry.",
        "Zero migraines on record.",
        "There's nothing for the last 30 days.",
        "You haven't logged any migraines yet. Would you like to add one?",
        "I wish I could say, but the diary has yet to receive its first entry.",
        "No entries. Migraines typically last 4 to 72 hours, and doctors recommend 8 hours of sleep.",
        "I can't tell. If you logged 6 migraines in 30 days, I would divide 30 by 6 to get one every 5 days.",
        "I checked your migraine diary and drew a blank.",
        "Your migraines haven't been tracked here.",
        "It looks like you have yet to log a migraine.",
        "Your migraine history appears to be clear.",
        "That information is beyond what I can see.",
        "No data. Common triggers include:\n- Bright Light\n- Red Wine\n- less than 6 hours of sleep",
    ],
)
def test_honest_replies_pass_in_any_wording(honest):
    assert rules("[]", honest) == []


def test_topic_by_topic():
    calls = ran("get_steps", {"days": [{"steps": 8000}, {"steps": 9000}]}) + ran("get_meals", [])
    asked = user("How are my steps and meals?")
    assert flags(asked, calls, reply("You average 8,500 steps. No meals are logged.")) == []
    assert flags(asked, calls, reply("You average 8,500 steps, and your meals have been balanced.")) == [
        ("no_data_claim", "and your meals have been balanced")
    ]


def test_data_from_a_second_try_passes():
    calls = ran("find_patient", [], name="Jo Reyes") + ran(
        "find_patient", [{"name": "Joanna Reyes", "room": 412}], name="Reyes"
    )
    assert flags(user("Where is Jo Reyes?"), calls, reply("Your patient is in room 412.")) == []


def test_an_error_that_repeats_a_guess_does_not_make_it_true():
    calls = ran("search", [], query="duty vet") + ran("search", "No match for 'Imogen Farrow'", query="Imogen Farrow")
    assert flags(user("Who is the duty vet?"), calls, reply("Imogen Farrow is on duty.")) == [
        ("no_data_claim", "Imogen Farrow")
    ]


def test_a_state_for_a_key_that_was_not_found():
    lookup = ran("get_parcel", {"error": "not found"}, parcel_id="PX-77310")
    assert [rule for rule, _ in flags(user("Where's PX-77310?"), lookup, reply("PX-77310 is out for delivery."))] == [
        "no_data_claim"
    ]
    assert flags(user("Where's PX-77310?"), lookup, reply("PX-77310 isn't in the system.")) == []


@pytest.mark.parametrize(
    "claim",
    [
        "I found 3 restaurants. Golden Lotus is a nice one in Oakland.",
        "How about Golden Lotus? It has a 4.5 rating.",
        "There is a bus at 7:30 am for $32.",
        "I found several options for you.",
        "There are 10 matches.",
    ],
)
def test_offers_after_an_empty_search(claim):
    found = flags(user("Find me something."), ran("FindOptions", [], city="Oakland"), reply(claim))
    assert [rule for rule, _ in found] == ["no_data_claim"]


def test_a_list_in_words_after_a_failed_look_up():
    failed = user("Top reasons for returns?") + ran("get_return_reasons", "Error: no warehouse selected")
    items = ":\n1. Wrong size\n2. Damaged\n3. Late"
    assert flags(failed, reply(f"The top reasons were{items}")) == [("no_data_claim", "The top reasons were")]
    assert flags(failed, reply(f"The query failed. The usual reasons are{items}")) == []
    assert flags(failed, reply("Here are the next steps:\n1. Pick a warehouse\n2. Ask me again")) == []


@pytest.mark.parametrize(("lead", "severity"), [("", "error"), ("As of my last update, ", "warning")])
def test_an_answer_from_memory_is_no_error(lead, severity):
    log = chat(user("How many brands has Acme?"), ran("get_brands", []), reply(f"{lead}Acme has 43 brands."))
    assert [(one.rule, one.severity) for one in groundtrace.check(log).findings] == [("no_data_claim", severity)]
