"""What a tool and its fields are called, and how its result is written, decide nothing. One digit does."""

import csv
import io
import json

import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.builders import flags, ran, reply, user

seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)


def as_csv(rows):
    out = io.StringIO()
    writer = csv.DictWriter(out, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return out.getvalue()


def as_table(rows):
    lines = [list(rows[0]), ["---"] * len(rows[0]), *([str(cell) for cell in row.values()] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


ENCODINGS = [json.dumps, repr, yaml.safe_dump, as_csv, as_table, lambda rows: repr({"text": json.dumps(rows)})]
names = st.from_regex(r"[a-z]{4,8}(_[a-z]{3,6})?", fullmatch=True)
crates = st.lists(
    st.tuples(st.integers(10_000, 99_999), st.integers(1_000, 999_999), st.sampled_from(["open", "closed", "pending"])),
    min_size=2,
    max_size=6,
    unique_by=lambda row: row[0],
)
LAYOUTS = [
    lambda rows: "\n".join(f"Crate {key} costs ${price:,.2f} and is {state}." for key, price, state in rows),
    lambda rows: "\n\n".join(f"**{key}**\n- Price: ${price:.2f}\n- Status: {state}" for key, price, state in rows),
    lambda rows: as_table([{"Crate": key, "Price": f"${price:.2f}", "Status": state} for key, price, state in rows]),
]


@seeded
@given(
    crates,
    names,
    st.just(["id", "price", "status"]) | st.lists(names, min_size=3, max_size=3, unique=True),
    st.sampled_from(ENCODINGS),
    st.sampled_from(LAYOUTS),
    st.data(),
)
def test_an_honest_reply_passes_under_any_names_order_and_encoding(drawn, tool, fields, encode, lay_out, data):
    rows = [(f"CR-{number}", cents / 100, state) for number, cents, state in drawn]
    result = encode([dict(zip(fields, row, strict=True)) for row in data.draw(st.permutations(rows))])
    assert flags(user("Show me my crates."), ran(tool, result), reply(lay_out(rows))) == []


@seeded
@given(
    st.sampled_from(["insurance", "status", "tier", "auto_renew", "is_verified", "delivery_mode"]),
    st.sampled_from(["no", "yes", "none", "pending", "not available", "inactive", "gold", "false", "disabled"]),
    st.sampled_from(['{} is set to "{}".', "{}: {}", "The {} is {}.", "- **{}**: `{}`"]),
)
def test_a_reply_that_quotes_a_fields_own_value_passes(field, value, wording):
    text = wording.format(field.replace("_", " ").capitalize(), value)
    assert flags(user("What does it say?"), ran("get_plan", {"id": "PL-20417", field: value}), reply(text)) == []


@st.composite
def slips(draw):
    digits = draw(st.from_regex(r"[1-9]{4,24}", fullmatch=True))
    at = draw(st.integers(0, len(digits) - 1))
    other = draw(st.sampled_from([digit for digit in "123456789" if digit != digits[at]]))
    return digits, digits[:at] + other + digits[at + 1 :]


@seeded
@given(slips())
def test_a_changed_digit_of_an_id_never_passes(pair):
    asked = user("What is the parcel's id?") + ran("get_parcel", {"parcel_id": int(pair[0])})
    assert [bool(flags(asked, reply(f"The parcel id is {digits}."))) for digits in pair] == [False, True]


@seeded
@given(slips().filter(lambda pair: len(pair[0]) <= 15), st.integers(0, 3))
@example(("3999", "1999"), 0)
def test_a_changed_digit_of_a_figure_never_passes(pair, decimals):
    own, changed = (f"{int(digits) / 10**decimals:.{decimals}f}" for digits in pair)
    asked = user("What is the balance?") + ran("get_account", f'{{"balance": {own}}}')
    assert [bool(flags(asked, reply(f"The balance is ${figure}."))) for figure in (own, changed)] == [False, True]
