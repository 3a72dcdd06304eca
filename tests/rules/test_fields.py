"""A value is held against the field that the words name, and a record is found however it is named."""

import pytest

from tests.builders import flags, ran, reply, user

COVER = {
    "id": "PL-4471",
    "excess": 500,
    "copay": 250,
    "total_premium": 1284.5,
    "premium": 107.04,
    "start_date": "2025-03-01",
    "end_date": "2026-02-28",
    "extras": {"towing": {"included": True}, "glass_repair": {"included": False}},
}
POLICY = user("My policy?") + ran("get_policy", COVER)
GRANTS = user("My grants?") + ran(
    "list_grants",
    [
        {"id": "GR-2291", "title": "River survey", "status": "rejected", "lead": "Ines"},
        {"id": "GR-7040", "title": "Seed bank", "status": "approved", "lead": "Kofi"},
        {"id": "GR-5518", "title": "Owl count", "status": "pending", "lead": "Wen"},
    ],
)
TABLE = "| Grant | {} |\n|---|---|\n| GR-2291 | {} |\n| GR-7040 | {} |\n| GR-5518 | {} |"
PARCEL = user("My parcel?") + ran(
    "track", {"id": "PC-3301", "status": "in_transit", "sent": "2027-05-09", "insured": False}
)
WARDS = user("Beds?") + ran(
    "wards", [{"name": "Ward 1", "status": "active"}, {"name": "Ward 2", "status": "suspended"}]
)


@pytest.mark.parametrize(
    ("evidence", "honest", "faulty", "text"),
    [
        (POLICY, "The excess of PL-4471 is $500.", "The excess of PL-4471 is $250.", "$250"),
        (POLICY, "- End date: 28 February 2026", "- End date: 1 March 2025", "1 March 2025"),
        (POLICY, "Premium: $1,284.50", "Copay: $1,284.50", "$1,284.50"),
        (POLICY, "It includes towing.", "It includes glass repair.", "It includes glass repair"),
        (GRANTS, "GR-7040 was approved.", "GR-5518 was approved.", "GR-5518 was approved"),
        (
            GRANTS,
            "GR-2291 was approved at first, and is now rejected.",
            "The River survey (GR-2291) was approved.",
            "The River survey (GR-2291) was approved",
        ),
        (GRANTS, TABLE.format("Run by", "Ines", "Kofi", "Wen"), TABLE.format("Run by", "Ines", "Wen", "Wen"), "Wen"),
        (PARCEL, "PC-3301:\n- Status: Shipped on 9 May", "PC-3301:\n- Status: Delivered on 9 May", "Status: Delivered"),
        (PARCEL, "None of the boxes is insured.", "It is insured.", "It is insured"),
        (WARDS, "Ward 1 is active.", "Ward 2 is active.", "Ward 2 is active"),
    ],
)
def test_twins(evidence, honest, faulty, text):
    assert flags(evidence, reply(honest)) == []
    assert flags(evidence, reply(faulty)) == [("contradicted_value", text)]


def test_a_column_that_copies_no_field_is_the_writers_own():
    assert flags(GRANTS, reply(TABLE.format("Could review it", "Kofi", "Wen", "Ines"))) == []


@pytest.mark.parametrize(("status", "count"), [("discharged", 0), ("overdue", 1)])
def test_a_state_in_unknown_words_refutes_no_sentence(status, count):
    loan = user("My loan?") + ran("get_loan", {"id": "LN-2207", "status": status})
    assert len(flags(loan, reply("LN-2207 is paid."))) == count


def test_a_kind_is_denied_and_its_records_are_left_out():
    faults = [{"id": "FT-1180", "severity": "minor"}, {"id": "FT-5529", "severity": "critical"}]
    survey = user("Can the boat sail?") + ran("get_survey", {"faults": faults})
    assert [rule for rule, _ in flags(survey, reply("There are no critical faults. FT-1180 is minor."))] == [
        "false_absence"
    ]
    assert flags(survey, reply("There are no major faults. FT-1180 is minor.")) == []


def test_a_label_with_a_preposition_names_no_field():
    bill = user("My bill?") + ran("get_bill", {"tax": 4.06, "total": 62.06})
    assert flags(bill, reply("- With tax: $62.06")) == []
    assert flags(bill, reply("- Tax: $62.06")) == [("contradicted_value", "$62.06")]


def test_records_that_share_a_name_do_not_supersede_each_other():
    first = ran("get_crate", {"id": "CR-1108", "items": [{"name": "Lamp", "sku": "LP-2201", "finish": "brass"}]})
    second = ran("get_crate", {"id": "CR-7745", "items": [{"name": "Lamp", "sku": "LP-9430", "finish": "steel"}]})
    assert flags(user("My lamps?"), first, second, reply("- Lamp:\n  - Finish: Brass")) == []


@pytest.mark.parametrize(
    ("text", "count"),
    [("Berth 12 has power.", 0), ("Berth 14 has power.", 1), ("### Berth 14\n- Power: Yes", 1)],
)
def test_a_numbered_name_picks_out_its_record(text, count):
    berths = user("Berths?") + ran(
        "find_berths", [{"berth": "Berth 12", "power": True}, {"berth": "Berth 14", "power": False}]
    )
    assert len(flags(berths, reply(text))) == count


def test_a_heading_may_give_the_end_of_another_id():
    asked = user("Case RP-2025-088417, and 088471?")
    first = ran("get_case", {"ref": "RP-2025-088417", "decision": "granted"}, ref="RP-2025-088417")
    second = ran("get_case", {"ref": "RP-2025-088471", "decision": None}, ref="RP-2025-088471")
    assert flags(asked, first, second, reply("**Second case (088471)**\n- Decision: Not made yet")) == []


def test_a_field_may_bear_out_a_state():
    ticket = user("Buy it.") + ran("buy_ticket", {"id": "SP-2046", "state": "awaiting_collection", "paid": 36.8})
    assert flags(ticket, reply("SP-2046 is paid.")) == []
