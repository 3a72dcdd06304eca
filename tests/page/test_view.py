import json
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from groundtrace.config import load_settings
from groundtrace.conversation import Conversation, Message, ToolCall
from groundtrace.findings import Finding, Report, Source
from groundtrace.reporting.html.ignores import as_toml, ignores_for, is_silenced
from groundtrace.reporting.html.view import conversation_view, differing_pieces
from tests.page.reports import lookalike_report


def marked(report, which):
    """The marked words, and the lines around them."""
    view = conversation_view(report, {"1": (report.findings[0], [])})
    if (mark := view["findings"][0][which]) is None:
        return None
    message = view["messages"][mark["message"]]
    text = (message if mark["call"] is None else message["calls"][mark["call"]])["text"]
    return text[slice(*mark["span"])], text[slice(*mark["around"])].strip()


def citing(result, path, value, **details):
    messages = (Message("tool", result), Message("assistant", value))
    source = Source(0, "lookup", path, value)
    finding = Finding("wrong_record", "error", 1, (0, len(value)), value, "", source=source, details=details)
    return Report("c", (finding,), conversation=Conversation("c", messages))


def test_the_claim_and_its_source_are_found():
    report = lookalike_report()
    assert marked(report, "claim") == ("44 Harrow Lane", "Order #A-88213 ships to 44 Harrow Lane.")
    assert marked(report, "source_mark") == ("44 Harrow Lane", "Order #A-88218 shipped to 44 Harrow Lane")


def test_the_path_picks_among_equal_values():
    result = json.dumps({"orders": [{"from": "Oslo"}, {"via": "Oslo", "to": "Oslo"}]})
    assert marked(citing(result, "orders[1].to", "Oslo"), "source_mark") == ("Oslo", '"to": "Oslo"')


def test_a_value_is_found_as_json_escapes_it():
    assert marked(citing(json.dumps({"to": "Malmö"}), "to", "Malmö"), "source_mark")[0] == "Malm\\u00f6"


def test_a_value_is_not_found_inside_a_longer_one():
    assert marked(citing("a: 1450\nb: 45", "", "45"), "source_mark") == ("45", "b: 45")


@pytest.mark.parametrize("quoted", ['{"error": "no such file"}', '{"error": "no su…'])
def test_a_whole_result_is_marked_although_it_is_laid_out_anew(quoted):
    report = citing('{"error": "no such file"}', "result", quoted)
    assert marked(report, "source_mark")[0] == '{\n  "error": "no such file"\n}'


def test_a_source_that_is_not_in_the_text_is_not_marked():
    assert marked(citing("nothing here", "orders[0]", "Oslo"), "source_mark") is None


def test_an_argument_is_marked_in_the_call_that_it_belongs_to():
    calls = (ToolCall("search", {"q": "AC-77"}), ToolCall("pay", {"account": "AC-77"}))
    finding = Finding("invented_argument", "warning", 0, None, "AC-77", "", details={"tool": "pay"})
    report = Report("c", (finding,), conversation=Conversation("c", (Message("assistant", calls=calls),)))
    assert marked(report, "claim") == ("AC-77", '{"account": "AC-77"}')


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        ("#A-88213", "#A-88218", ("#A-8821[3]", "#A-8821[8]")),
        ("#A-88213", "a-88218", ("#A-8821[3]", "a-8821[8]")),
        ("88213", "88231", ("882[13]", "882[31]")),
        ("INV-204", "INV-2054", ("INV-204", "INV-20[5]4")),
    ],
)
def test_only_the_differing_characters_are_marked(left, right, expected):
    drawn = ("".join(f"[{t}]" if differs else t for t, differs in side) for side in differing_pieces(left, right))
    assert tuple(drawn) == expected


@given(st.text(), st.text())
def test_pieces_spell_their_keys(left, right):
    assert ["".join(text for text, _ in side) for side in differing_pieces(left, right)] == [left, right]


@given(st.text(st.characters()), st.text(st.characters()))
def test_the_ignore_on_offer_is_always_a_setting_that_silences_the_finding(value, name):
    [finding] = lookalike_report(value=value, tool=name).findings
    setting = as_toml(ignores_for((finding, []), {"agent": name}))
    assert is_silenced(finding, load_settings(tomllib.loads(setting.encode().decode())).ignore, {"agent": name})
