import gzip
import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from groundtrace.errors import InputError
from groundtrace.harness.keys import search
from groundtrace.harness.keys.columns import read_keys
from groundtrace.values.lookalikes import edit_limit
from tests.harness.commands import lines, run

KEYS = ["A-88213", "A-88218", "Z-10457"]


def assert_matches_every_pair(keys, max_edits=None):
    nearest, distances = search.nearest_keys(keys, max_edits)
    table = cdist(keys, keys, scorer=Levenshtein.distance)
    for number, key in enumerate(keys):
        least = min(table[number][table[number] > 0], default=99)
        if least <= (max_edits or edit_limit(key)):
            assert distances[number] == table[number][nearest[number]] == least, key
        else:
            assert nearest[number] == search.NONE, key


@settings(deadline=None)
@given(st.lists(st.text("ab1é", min_size=1, max_size=9), min_size=1, max_size=60, unique=True), st.integers(0, 3))
def test_the_index_agrees_with_comparing_every_pair(keys, max_edits):
    with pytest.MonkeyPatch.context() as patch:
        # So few keys would otherwise never reach the index.
        patch.setattr(search, "FEW_PAIRS", 0)
        assert_matches_every_pair(keys, max_edits or None)


@pytest.mark.parametrize("shape", ["ORD-{:07}", "{}", "someone.{}@mail.example.com"])
def test_thousands_of_keys(shape):
    assert_matches_every_pair([shape.format(number) for number in random.Random(0).sample(range(10**7), 3000)])


ROWS = [{"order_id": key, "total": 1000.5 + n, "day": f"2025-01-0{n + 1}"} for n, key in enumerate(KEYS)]
TABLE = "Order ID,total,day\n" + "".join("{order_id},{total},{day}\n".format(**row) for row in ROWS)


@pytest.mark.parametrize(
    ("name", "content", "column"),
    [
        ("a.csv", TABLE.encode(), "order_id"),
        ("a.csv", f"Orders, January\n\n{TABLE.replace(',', ';')}".encode("utf-16"), "order_id"),
        ("a.csv.gz", gzip.compress(TABLE.encode()), "order_id"),
        ("a.csv", "\r\n".join(["Export", "", "SKU", *KEYS]).encode(), "sku"),
        ("a.csv", "\n".join(["order", *KEYS]).encode(), "order"),
        ("a.csv", f"```csv\n{TABLE.replace('2025-01-0', '4565')}```\n".encode(), "order_id"),
        ("a.csv", ",\n".join(["sku", *KEYS, ""]).encode(), "sku"),
        ("a.txt", "\n".join(KEYS).encode(), "key"),
        ("a.json", json.dumps(KEYS).encode(), "key"),
        ("a.json", json.dumps({"data": ROWS}, indent=1).encode(), "data.order_id"),
        ("a.json", json.dumps({key: {"total": 1.5} for key in KEYS}).encode(), "key"),
        ("a.jsonl", "\n".join(map(json.dumps, ROWS)).encode(), "order_id"),
    ],
)
def test_the_key_column_is_found(name, content, column, tmp_path):
    (tmp_path / name).write_bytes(content)
    assert read_keys(str(tmp_path / name)) == ({column: KEYS}, [])


@pytest.mark.parametrize(
    ("content", "wanted", "message"),
    [
        ("", (), "no records"),
        ("id,total\n", (), "no records"),
        ("city,note\nOslo,cold\n", (), "choose with --column from city, note"),
        (TABLE, ("order",), "Did you mean 'order_id'"),
        ("A-88213,10.5\nA-88218,11.5\n", (), "no header row"),
    ],
)
def test_a_file_without_the_keys_says_why(content, wanted, message, tmp_path):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        read_keys(str(tmp_path / "a.csv"), wanted)


def test_the_command_lists_each_key_with_its_nearest(tmp_path):
    keys = [*KEYS, "A-88213", "Q-55555", "q-55555"]
    done = run(tmp_path, "harness", "keys", "-", "--output", "jsonl", stdin="\n".join(keys))
    assert done.returncode == 1
    assert {(line["key"], line["nearest"], line["distance"]) for line in lines(done)} == {
        ("A-88213", "A-88218", 1),
        ("A-88218", "A-88213", 1),
        ("Q-55555", "q-55555", 0),
        ("q-55555", "Q-55555", 0),
    }


def test_a_broken_row_costs_only_itself(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"id": "A-88213"}\n{"id": \x1b}\n{"id": "A-8821\\u001b"}\n')
    done = run(tmp_path, "harness", "keys", "a.jsonl")
    assert done.returncode == 2
    assert "a.jsonl:2" in done.stderr
    assert "2 of 2 keys" in done.stdout
    assert "\x1b" not in done.stdout + done.stderr


def test_distant_keys_pass(tmp_path):
    assert run(tmp_path, "harness", "keys", "-", stdin="A-88213\nZ-10457\n").returncode == 0
