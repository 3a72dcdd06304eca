"""How the local judge cuts a sentence up."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

pytest.importorskip("textblob", reason="needs the local extra: make test-local-judge")

from groundtrace.judges.local.parts import parts_of
from groundtrace.text import Doc


def split(text):
    return parts_of(Doc(text))


@pytest.mark.parametrize(
    ("sentence", "statements"),
    [
        ("It has a pool and a gym, but no sauna.", ["It has a pool.", "It has a gym.", "It has no sauna."]),
        ("It has no pool or gym.", ["It has no pool.", "It has no gym."]),
        ("It takes electric and manual bikes.", ["It takes electric bikes.", "It takes manual bikes."]),
        ("Overall, the van comes with a ramp.", ["The van comes with a ramp."]),
        ("The pass costs 30 euros.", ["The pass costs 30 euros."]),
        ("It runs between 4 and 6 on Friday.", ["It runs between 4 and 6 on Friday."]),
        ("The backup failed, but the restore is ready.", ["The backup failed.", "The restore is ready."]),
        (
            "It doesn't have Wi-Fi or a guest's lounge.",
            ["It does not have Wi-Fi.", "It does not have a guest's lounge."],
        ),
        ("It's open on May 3, 2027.", ["It is open on May 3, 2027."]),
        ("It has a pool as well as a gym.", ["It has a pool.", "It has a gym."]),
    ],
)
def test_each_part_can_be_true_or_false_on_its_own(sentence, statements):
    assert [part.statement for part in split(sentence)] == statements


def test_a_part_points_at_its_own_words():
    sentence = "The flat **has** a lift, a garden and bike storage."
    assert [sentence[slice(*part.span)] for part in split(sentence)] == ["has** a lift", "a garden", "bike storage"]


def test_a_negation_ends_with_its_clause_and_a_compound_is_none():
    parts = split("It has no pool, but a sauna; it charges a no-show fee.")
    assert [part.is_negative for part in parts] == [True, False, False]


PIECES = ["it", "has", "no", "and", ",", "with", "a", "pool", "(", ")", '"', "is", "but", "4", ".", "**", "such as"]


@given(st.text() | st.lists(st.sampled_from(PIECES)).map(" ".join))
def test_any_text_gives_parts_inside_it(text):
    for part in split(text):
        assert 0 <= part.span[0] < part.span[1] <= len(text)
        assert part.statement.endswith(".")
