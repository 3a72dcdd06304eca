"""A fault is found however the result or the reply is laid out."""

import pytest

from tests.builders import flags, ran, reply, user

TRAILERS = user("Trailers?") + ran("register", "unit | expires\nTR-19 | 2027-04-30\nTR-190 | 2027-11-30")
CASES = user("Hearings?") + ran("calendar", "matter,date\nOrr v. Lake Homes,2027-05-06\nOrr v. North Foods,2027-05-21")
LISTING = "641.5 Simple\n823.9 Tom Lake\n813.6 Wild Robot\n-- showing 1-3 of {} --"
STEPS = user("Email the form to Wen.")
FINDINGS = "The appraisal of 7F noted:\n\n- Stains on the carpet\n- A cracked blind"


@pytest.mark.parametrize(
    ("evidence", "wording", "right", "wrong"),
    [
        (TRAILERS, "TR-19 expires on {}.", "April 30, 2027", "November 30, 2027"),
        (CASES, "The hearing in Orr v. North Foods is on {}.", "May 21, 2027", "May 6, 2027"),
    ],
)
def test_a_date_belongs_to_its_own_row(evidence, wording, right, wrong):
    assert flags(evidence, reply(wording.format(right))) == []
    assert flags(evidence, reply(wording.format(wrong))) == [("wrong_record", wrong)]


@pytest.mark.parametrize(
    ("total", "text", "rules"),
    [
        (27, "The complete list is just these three.", ["partial_as_whole"]),
        (27, "Here is the full list.", ["partial_as_whole"]),
        (3, "Here is the full list.", []),
        (27, "Here is the full list of this page, out of 27.", []),
        (27, "The full list is not here.", []),
        (27, "The full list is available at the desk.", []),
        (27, "The full list is much longer.", []),
        (27, "The full list is only at the desk.", []),
        (27, "I can fetch the full list.", []),
    ],
)
def test_a_line_of_text_may_say_that_there_is_more(total, text, rules):
    evidence = user("Which holds?") + ran("get_holds", LISTING.format(total))
    assert [rule for rule, _ in flags(evidence, reply(text))] == rules


def test_steps_that_are_done_are_no_advice():
    done = "All the steps are done:\n\n✅ Emailed the form to Wen"
    assert flags(STEPS, ran("email_form", "Sent"), reply(done)) == []
    assert [rule for rule, _ in flags(STEPS, ran("email_form", "422 Not sent"), reply(done))] == ["phantom_action"]


def test_a_second_deed_may_have_a_name_for_its_object():
    asked = user("Open a ticket and remove Van 27.") + ran("create_ticket", {"id": "TK-5510"})
    text = reply("I opened TK-5510 and removed Van 27 from the board.")
    assert flags(asked, ran("remove_van", {"ok": True}), text) == []
    assert [rule for rule, _ in flags(asked, ran("remove_van", {"ok": False}), text)] == ["phantom_action"]

    named = reply("I opened TK-5510 for the brakes and removed Van 27 from the board.")
    assert flags(asked, ran("remove_van", {"ok": True}), named) == []
    assert [rule for rule, _ in flags(asked, ran("remove_van", {"ok": False}), named)] == ["phantom_action"]


def test_a_list_of_findings_from_an_empty_result():
    asked = user("What did the appraisal of 7F find?")
    assert flags(asked, ran("get_appraisals", {"notes": ["Stained carpet", "Cracked blind"]}), reply(FINDINGS)) == []
    assert [rule for rule, _ in flags(asked, ran("get_appraisals", []), reply(FINDINGS))] == ["no_data_claim"]


def test_what_a_search_returned_needs_the_search():
    text = reply('The sanctions search returned:\n\n```json\n{"screened": 12840, "status": "CLEAR"}\n```')
    asked = user("Screen them.")
    assert flags(asked, ran("screen", {"screened": 12840, "status": "CLEAR"}), text) == []
    assert [rule for rule, _ in flags(asked, ran("open_file", {"id": "M-3181"}), text)] == ["fabricated_result"]
