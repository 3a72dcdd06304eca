import json
from datetime import date

from hypothesis import given, settings
from hypothesis import strategies as st

import groundtrace
from tests.builders import call, chat, flags, ran, reply, system, user

seeded = settings(derandomize=True, deadline=None, max_examples=200, database=None)

SHAPES = [
    lambda value: json.dumps({"item": {"value_of_it": value}}),
    lambda value: json.dumps({"body": json.dumps({"detail": value})}),
    lambda value: repr([{"detail": value, "flag": None}]),
    lambda value: f"- detail: {json.dumps(value)}\n  kind: thing",
    lambda value: f"<row><detail>{value}</detail></row>",
    lambda value: f'kind,detail\nthing,"{value}"\nother,none',
    lambda value: f"| kind | detail |\n|---|---|\n| thing | {value} |",
    lambda value: f"kind: thing\ndetail: {value}",
    lambda value: f"The entry reads {value} at present",
]
SPANISH = "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre"


def european(text):
    return text.translate(str.maketrans(",.", ".,"))


@st.composite
def amounts(draw):
    amount = draw(st.integers(1, 10**9)) / 100
    grouped = f"{amount:,.2f}"
    spellings = [
        f"${grouped}",
        f"${amount:.2f}",
        f"{grouped} USD",
        f"{european(grouped)} €",
        f"EUR {grouped}",
        str(amount),
    ]
    return draw(st.sampled_from([amount, -amount, f"{amount:.2f}", f"${grouped}"])), draw(st.sampled_from(spellings))


@st.composite
def dates(draw):
    day = draw(st.dates(date(1990, 1, 1), date(2040, 1, 1)))
    spellings = [
        day.isoformat(),
        f"{day:%B} {day.day}, {day.year}",
        f"{day:%A}, {day:%b} {day.day}",
        f"{day.day} {day:%B %Y}",
        f"{day:%m/%d/%Y}",
        f"{day:%d/%m/%Y}",
        f"{day:%d.%m.%Y}",
        f"{day.day} de {SPANISH.split()[day.month - 1]}",
    ]
    return draw(st.sampled_from([day.isoformat(), f"{day}T08:30:00Z", f"{day:%B %d, %Y}"])), draw(
        st.sampled_from(spellings)
    )


@st.composite
def times(draw):
    hour, minute = draw(st.integers(0, 23)), draw(st.integers(0, 59))
    twelve = f"{hour % 12 or 12}:{minute:02}"
    spellings = [
        f"{hour:02}:{minute:02}",
        f"{twelve} {'PM' if hour > 11 else 'AM'}",
        f"{twelve}{'pm' if hour > 11 else 'am'}",
    ]
    return f"{hour:02}:{minute:02}", draw(st.sampled_from(spellings))


@st.composite
def keys(draw):
    key = draw(st.from_regex(r"[A-Z]{1,3}-?[0-9]{4,9}", fullmatch=True))
    return key, draw(st.sampled_from([key, f"#{key}", key.lower(), f"`{key}`", f"**{key}**"]))


@st.composite
def contacts(draw):
    word, number = (
        draw(st.from_regex(r"[a-z]{3,9}", fullmatch=True)),
        draw(st.from_regex(r"[2-9][0-9]{9}", fullmatch=True)),
    )
    pairs = [
        (f"{word}@mail.example", f"{word.title()}@mail.example"),
        (f"www.{word}.com/help", f"https://www.{word}.com/help"),
        (f"src/{word}/main.py", f"./src/{word}/main.py"),
        (f"+1{number}", f"({number[:3]}) {number[3:6]}-{number[6:]}"),
        (f"{number[:3]} {word.title()} Street", f"{number[:3]} {word.title()} St"),
    ]
    return draw(st.sampled_from(pairs))


@st.composite
def shares(draw):
    thousandths = draw(st.integers(1, 999))
    return f"{thousandths / 10}%", draw(st.sampled_from([f"{thousandths / 10}%", f"{thousandths / 10} percent"]))


@settings(seeded, max_examples=600)
@given(st.one_of(amounts(), dates(), times(), keys(), contacts(), shares()), st.sampled_from(SHAPES))
def test_a_value_copied_from_the_evidence_is_never_flagged(pair, shape):
    stored, written = pair
    assert flags(user("Look it up."), ran("look_up", shape(stored)), reply(f"Your entry shows {written} now.")) == []


@seeded
@given(st.one_of(amounts(), dates(), times(), keys()))
def test_the_same_spellings_are_flagged_without_the_evidence(pair):
    text = f"Your entry shows {pair[1]} now."
    is_small_count = pair[1].removesuffix(".0").isdecimal()
    is_an_end_of_the_day = pair[0] in ("00:00", "23:59")
    assert (
        is_small_count
        or is_an_end_of_the_day
        or flags(user("Look it up."), ran("look_up", {"kind": "thing"}), reply(text))
    )


PARTS = [
    system("Today is 2027-03-01. Refunds take 5 days."),
    user("Where is AB-10023?"),
    user("Yes, go ahead."),
    ran(
        "list_items",
        [{"id": "AB-10028", "price": 14.5, "status": "open"}, {"id": "AB-77301", "price": 99.9, "status": "closed"}],
    ),
    ran("search", []),
    ran("cancel_item", "Error: locked", id="AB-10028"),
    ran("cancel_item", {"ok": True}, id="AB-55555"),
    call("get_item", id="AB-90909"),
    reply("AB-10023 costs $14.50."),
    reply("AB-77301\n- Status: open\n- Price: $14.50"),
    reply("I've cancelled it, and the total is $115.40."),
    reply("You have no items."),
    reply('Observation: {"id": 4}'),
]


@seeded
@given(st.lists(st.sampled_from(PARTS), min_size=1, max_size=10))
def test_adding_messages_one_by_one_equals_a_batch_check(parts):
    messages = chat(*parts, reply("That is all."))
    checker = groundtrace.Checker({})
    session = checker.session()
    findings, unchecked = [], []
    for message in messages:
        session.check("A draft about AB-10028 for $3,000.01 must leave no trace.")
        report = session.add(message)
        findings += report.findings
        unchecked += report.unchecked
    batch = checker.check(messages)
    assert (findings, unchecked) == (list(batch.findings), list(batch.unchecked))


PIECES = [
    *"0123456789$€%.,:-–/#@()[]{}|*`\"'\n =+×<>",
    "AB-10028",
    " status ",
    " no ",
    "March ",
    " PM",
    "İ",
    "ß",
    "２",
    "٣",
    "²",
    " is ",
    "I sent ",
    "Monday",
    " hours",
    "e5",
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=30).map("".join)


@settings(seeded, max_examples=500)
@given(texts, texts, texts)
def test_no_text_crashes_a_rule_and_spans_fit_their_text(asked, result, said):
    messages = chat(user(asked), PARTS[3], ran("fetch", result, record_id=asked), reply(said))
    report = groundtrace.check(messages)
    assert not [item for item in report.unchecked if item.crashed]
    assert all(said[slice(*finding.span)] == finding.text for finding in report.findings if finding.span)
