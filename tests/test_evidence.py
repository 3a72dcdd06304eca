import json

import pytest

import groundtrace
from groundtrace.evidence import Outcome, outcome_of
from groundtrace.values.lookalikes import NearIndex
from tests.builders import flags, ran, reply, user

ROOMS = '[{"code": "RM-1041", "rate": 88.5}, {"code": "RM-2977", "rate": 140.25}]'
SHAPES = {
    "json": ROOMS,
    "json in a string": json.dumps({"body": ROOMS}),
    "json lines": '{"code": "RM-1041", "rate": 88.5}\n{"code": "RM-2977", "rate": 140.25}',
    "map": '{"RM-1041": {"rate": 88.5}, "RM-2977": {"rate": 140.25}}',
    "database rows": "[('RM-1041', Decimal('88.50'), datetime.date(2027, 1, 2)), ('RM-2977', Decimal('140.25'), None)]",
    "yaml": "- code: RM-1041\n  rate: 88.5\n- code: RM-2977\n  rate: 140.25",
    "xml": '<all><room code="RM-1041"><rate>88.5</rate></room><room code="RM-2977"><rate>140.25</rate></room></all>',
    "csv": "code,rate\nRM-1041,88.5\nRM-2977,140.25",
    "markdown": "| code | rate |\n|---|---|\n| RM-1041 | 88.5 |\n| RM-2977 | 140.25 |",
    "key: value": "Code: RM-1041\nRate: 88.5\n\nCode: RM-2977\nRate: 140.25",
    "lines": "Room RM-1041 costs 88.5\nRoom RM-2977 costs 140.25",
}


@pytest.mark.parametrize("result", SHAPES.values(), ids=SHAPES)
def test_every_shape_of_result_becomes_records(result):
    rooms = user("Rates?"), ran("list_rooms", result)
    assert flags(*rooms, reply("RM-1041 costs $88.50.")) == []
    assert flags(*rooms, reply("RM-1041 costs $140.25.")) == [("wrong_record", "$140.25")]


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ('{"rows": [], "total": 0}', Outcome.EMPTY),
        ("No results for that query.", Outcome.EMPTY),
        ('{"error": null, "rows": [1]}', Outcome.DATA),
        ('{"id": 4, "status": "failed", "job": "backup"}', Outcome.DATA),
        ("0", Outcome.DATA),
        ("No errors found.", Outcome.DATA),
        ('{"success": false}', Outcome.FAILED),
        ("bash: frob: command not found", Outcome.FAILED),
        ("Exit code 1\nboom", Outcome.FAILED),
    ],
)
def test_outcomes_are_read_from_the_content(text, outcome):
    assert outcome_of(text) is outcome


@pytest.mark.parametrize("others", [0, 3000])
def test_near_duplicates_with_and_without_the_trigram_index(others):
    keys = ["a-88218", "a-88231", "a-83399", "abc", "abcde", *(f"z{number:07}" for number in range(others))]
    index = NearIndex({key: key for key in keys})
    # The trigrams are indexed only after many searches.
    for _ in range(20):
        assert index.near("a-88213") == [("a-88218", 1), ("a-88231", 2)]
        assert index.near("abd") == []
        assert index.near("abcdf") == [("abcde", 1)]
        assert index.near("abcff") == []


def test_results_past_the_limit_are_unchecked_and_accuse_nobody(monkeypatch):
    monkeypatch.setattr("groundtrace.evidence.store.MAX_CHARACTERS", 10)
    report = groundtrace.check(user("Fee?") + ran("get_fee", {"fee": 61.35}) + reply("The fee is $61.35."))
    assert report.verdict == "unchecked"
    assert "limit of 10 characters" in report.unchecked[0].reason
