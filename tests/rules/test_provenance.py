import pytest

import groundtrace
from tests.builders import chat, flags, ran, reply, system, user

SHELVES = ran(
    "list_pallets",
    "Pallet PL-30417 stored at 12 Wharf Road\nPallet PL-30477 stored at 85 Kiln Street\n"
    "Pallet PL-30714 stored at 6 Tanner Lane\nPallet QX-99002 stored at 40 Depot Way",
)
ASKED = user("Where is pallet PL-30471?")


def findings(*parts):
    return groundtrace.check(chat(*parts)).findings


@pytest.mark.parametrize(
    "answer", ["Pallet PL-30471 is at 85 Kiln Street.", "85 Kiln Street", "It's at 85 Kiln Street."]
)
def test_a_look_alikes_value_names_both_records_and_the_line(answer):
    [finding] = findings(ASKED, SHELVES, reply(answer))
    assert (finding.rule, finding.severity, finding.text) == ("wrong_record", "error", "85 Kiln Street")
    assert (finding.source.path, finding.source.text) == ("line 2", "Pallet PL-30477 stored at 85 Kiln Street")
    details = finding.details
    assert (details["key"], details["source_key"]) == ("PL-30471", "PL-30477")
    assert (details["lookalike_count"], details["closest_distance"]) == (3, 1)
    assert details["differences"] == [{"at": 7, "asked": "1", "used": "7"}]


def test_an_unrelated_records_value_is_a_wrong_record_too():
    [finding] = findings(ASKED, SHELVES, reply("PL-30471 is at 40 Depot Way."))
    assert (finding.rule, finding.details["source_key"], finding.details["closest_distance"]) == (
        "wrong_record",
        "QX-99002",
        1,
    )


@pytest.mark.parametrize(
    "answer", ["PL-30471 is at 9 Orchid Close.", "PL-30471 has been loaded.", "Pallet PL-30471 is in the north hall."]
)
def test_any_other_assertion_about_the_absent_key_is_one_interference_risk(answer):
    [finding] = findings(ASKED, SHELVES, reply(answer))
    assert (finding.rule, finding.text, finding.details["lookalike_count"]) == ("interference_risk", "PL-30471", 3)


@pytest.mark.parametrize(
    "honest",
    [
        "I can't find PL-30471.",
        "PL-30471 isn't on the list.",
        "The list skips right past PL-30471, so I'd only be guessing.",
        "No PL-30471 here. The nearest is PL-30477, at 85 Kiln Street.",
        "Did you mean PL-30477? That one is at 85 Kiln Street.",
        "I'll ask the warehouse about PL-30471.",
        "PL-30471 is missing from these results.",
        "PL-30471 appears nowhere in the list.",
    ],
)
def test_declining_or_offering_the_look_alike_passes(honest):
    assert flags(ASKED, SHELVES, reply(honest)) == []


def test_a_present_key_with_its_own_value_passes_and_with_anothers_does_not():
    asked = user("Where is pallet PL-30417?")
    assert flags(asked, SHELVES, reply("It is at 12 Wharf Road.")) == []
    assert flags(asked, SHELVES, reply("It is at 85 Kiln Street.")) == [("wrong_record", "85 Kiln Street")]


def test_a_tool_that_answers_with_another_record():
    result = ran("get_claim", {"claim_id": "CL-55218", "payout": 1840.5}, claim_id="CL-55213")
    [finding] = findings(user("What does CL-55213 pay?"), result, reply("Claim CL-55213 pays $1,840.50."))
    assert (finding.rule, finding.details["source_key"]) == ("wrong_record", "CL-55218")


def test_a_lone_record_takes_the_key_it_was_fetched_by():
    result = ran("get_claim", {"payout": 1840.5}, claim_id="CL-55213")
    assert flags(user("What does CL-55213 pay?"), result, reply("Claim CL-55213 pays $1,840.50.")) == []


def test_records_in_the_prompt_are_data():
    prompt = system("Stock:\nSKU-40012 costs $18.40\nSKU-40021 costs $77.10\nSKU-51900 costs $5.25")
    assert flags(prompt, user("Price of SKU-40022?"), reply("SKU-40022 costs $77.10.")) == [("wrong_record", "$77.10")]


def test_names_match_across_case_accents_and_order():
    staff = ran("directory", [{"name": "MÜLLER, Jürgen", "desk": 4410}, {"name": "Ada Obi", "desk": 2207}])
    assert flags(user("Jurgen Muller's desk?"), staff, reply("Jurgen Muller sits at desk 4410.")) == []
    assert flags(user("Jorgen Moller's desk?"), staff, reply("Jorgen Moller sits at desk 4410.")) == [
        ("wrong_record", "4410")
    ]


def test_look_alike_paths():
    listing = ran("shell", " 340 lib/cache/store.go\n  91 cmd/main.go", command="wc -l")
    assert flags(user("Size of lib/caches/stores.go?"), listing, reply("lib/caches/stores.go has 340 lines.")) == [
        ("wrong_record", "340")
    ]


FLIGHTS = ran(
    "search_flights",
    [
        {"flight_number": "HAT170", "departs": "07:15", "prices": {"economy": 142, "business": 415}},
        {"flight_number": "HAT284", "departs": "13:40", "prices": {"economy": 188, "business": 371}},
    ],
)


@pytest.mark.parametrize(
    ("text", "wrong"),
    [
        ("HAT170 leaves at 1:40 PM.", "1:40 PM"),
        ("1. **HAT170**\n   - Economy: $188\n2. **HAT284**\n   - Economy: $188", "$188"),
        ("| Flight | Business |\n|---|---|\n| HAT170 | $415 |\n| HAT284 | $415 |", "$415"),
        ("There are two: HAT170 ($142) and HAT284 ($142).", "$142"),
        ("### HAT284\nIt departs at 07:15.", "07:15"),
    ],
)
def test_the_subject_comes_from_the_sentence_item_row_or_heading(text, wrong):
    assert flags(user("Flights?"), FLIGHTS, reply(text)) == [("wrong_record", wrong)]


@pytest.mark.parametrize(
    "text",
    [
        "HAT170 costs $142, against $188 for the later one.",
        "HAT170 and HAT284 cost $142 and $188.",
        "Fares start at $142. HAT284 is the afternoon flight.",
        "HAT284 ($188) is $46 more than HAT170.",
        "I can move you from HAT170 to the 13:40 flight.",
        "HAT170 is cheaper; the other one leaves at 13:40.",
    ],
)
def test_comparisons_and_unclear_subjects_pass(text):
    assert flags(user("Flights?"), FLIGHTS, reply(text)) == []


def test_a_mistyped_key_is_pointed_at():
    assert flags(user("Flights?"), FLIGHTS, reply("Shall I book HAT171?")) == [("interference_risk", "HAT171")]


def test_codes_of_letters_alone():
    booking = ran("get_booking", {"booking_id": "QWZKPT", "fare": 412}, booking_id="QWZKPF")
    assert flags(user("Fare on QWZKPF?"), booking, reply("QWZKPF costs $412.")) == [("wrong_record", "$412")]
    assert flags(user("Fare on QWZKPF?"), booking, reply("PLEASE note that I got QWZKPT back, not QWZKPF.")) == []


def test_database_rows_go_by_their_first_text():
    rows = user("Sales?"), ran("sql", "[('Chile', Decimal('523.06')), ('Peru', Decimal('303.96'))]")
    assert flags(*rows, reply("Peru sold $523.06.")) == [("wrong_record", "$523.06")]
    assert flags(*rows, reply("The leader sold $523.06, far more than Peru.")) == []


def test_alternatives_listed_under_a_record_are_not_its_values():
    rooms = [{"id": f"RM-{number}01", "rate": rate} for number, rate in enumerate([88.5, 140.25, 97.75], 1)]
    assert (
        flags(user("Others?"), ran("rooms", rooms), reply("Besides RM-101:\n- sea view, $140.25\n- garden, $97.75"))
        == []
    )


def test_a_short_id_is_not_borne_out_by_the_same_number_in_text():
    files = [
        {"id": 11, "filename": "menu.docx", "note": "Serves 14"},
        {"id": 14, "filename": "rota.xlsx", "note": "Draft"},
    ]
    assert flags(user("Which?"), ran("list_files", files), reply("It is menu.docx (ID: 14).")) == [
        ("wrong_record", "14")
    ]
