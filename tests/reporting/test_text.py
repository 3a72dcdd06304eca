import json

from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from groundtrace.conversation import Conversation, Message, Origin, ToolCall
from groundtrace.findings import Finding, Report, Source, Support, Unchecked
from groundtrace.reporting.jsonl import report_line
from groundtrace.reporting.terminal import Style, cells
from groundtrace.reporting.text import ReportStream, render_report


def report_on(text, *findings, calls=(), **fields):
    messages = (Message("user"),) * 3 + (Message("assistant", text, calls),)
    conversation = Conversation("conv-17", messages, origin=Origin("support.jsonl", 17))
    return Report("conv-17", findings, conversation=conversation, **fields)


def doubt(text, words, **fields):
    start = text.index(words)
    return Finding("unsupported_value", "warning", 3, (start, start + len(words)), words, "No source.", **fields)


def test_a_lookalike_is_drawn_as_a_diff():
    lookalikes = [{"key": key, "distance": n} for key, n in (("#A-88218", 1), ("#A-83213", 1), ("#A-88231", 2))]
    source = Source(2, "recent_receipts", "line 2", "Order #A-88218 shipped to 44 Harrow Lane")
    details = {"key": "#A-88213", "source_key": "#A-88218", "lookalikes": lookalikes, "differences": [{"at": 7}]}
    finding = Finding("wrong_record", "error", 3, (24, 38), "44 Harrow Lane", "Not its address.", "", source, details)
    assert render_report(report_on("Order #A-88213 ships to 44 Harrow Lane.", finding)) == (
        "error[wrong_record]  support.jsonl › conv-17 › message 3\n"
        "  Order #A-88213 ships to 44 Harrow Lane.\n"
        "                          ^^^^^^^^^^^^^^\n"
        "  Not its address.\n"
        "  source: message 2, recent_receipts, line 2\n"
        "    Order #A-88218 shipped to 44 Harrow Lane\n"
        "  other look-alikes: #A-83213 (1), #A-88231 (2)\n"
        "  differs: #A-8821[3] vs #A-8821[8]"
    )


def test_an_argument_is_underlined_in_its_call():
    finding = Finding("invented_argument", "warning", 3, None, "41", "No source.")
    report = report_on("", finding, calls=(ToolCall("pay", {"amount": 410, "account": "41"}),))
    assert render_report(report).splitlines()[1:3] == ['  pay(amount=410, account="41")', " " * 27 + "^^"]


def test_carets_line_up_under_wide_characters():
    text = "注文は A-1 です"
    assert render_report(report_on(text, doubt(text, "A-1"))).splitlines()[2] == " " * 9 + "^^^"


def test_a_long_line_is_cut_around_the_words():
    text = f"{'before ' * 500}A-1{' after' * 500}"
    _, line, carets, _ = render_report(report_on(text, doubt(text, "A-1"))).splitlines()
    assert cells(line) <= Style().width
    assert line.index("A-1") == carets.index("^^^")


def test_a_repeat_is_listed_under_its_first():
    first = doubt("A-1", "A-1", fingerprint="f")
    drawn = render_report(report_on("A-1", first, replace(first, message=9, repeat_of=3)))
    assert (drawn.count("warning["), drawn.splitlines()[-1]) == (1, "  repeated: message 9")


def test_explain_shows_the_working():
    report = report_on("It is $5.", supports=(Support(3, (6, 8), "$5", working="2 + 3"),))
    assert render_report(report) == ""
    assert render_report(report, explain=True).splitlines()[1:] == ["  $5", "    derived: 2 + 3"]


def test_a_run_says_the_same_gap_once():
    stream, report = ReportStream(Style()), report_on("", unchecked=(Unchecked("The result was cut."),))
    assert stream.render(report) == "unchecked  support.jsonl › conv-17\n  The result was cut.\n\n"
    assert stream.render(report) == ""


HOSTILE = st.text(st.sampled_from("a \n\r\t\x1b\x07\x9b\u202e\u2028\ud800界"), max_size=30)


@settings(derandomize=True, deadline=None)
@given(HOSTILE, HOSTILE, st.integers(0, 30), st.integers(0, 30))
def test_no_text_can_drive_the_terminal(text, other, start, length):
    details = {"key": text, "source_key": other, "lookalikes": [{"key": text}], "differences": [1], "working": text}
    source = Source(1, other, other, text)
    finding = Finding(other, "error", 3, (start, start + length), other, other, "", source, details)
    report = replace(report_on(text, finding, unchecked=(Unchecked(text, 3, other, None, other),)), id=other)
    assert render_report(report).replace("\n", "").isprintable()
    assert report_line(report).isascii()


def test_a_line_is_strict_json_even_with_nan():
    line = report_line(report_on("1", doubt("1", "1", details={"expected": float("nan")})))
    assert json.loads(line, parse_constant=int)["findings"][0]["details"] == {"expected": "NaN"}
