import dataclasses
import datetime
import decimal
import json
import re
from typing import NamedTuple, NotRequired, TypedDict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from groundtrace import HallucinationDetector, InputError, SettingsError, no_data_response

REAL = {"temperature": 18.4, "humidity": 61, "wind": {"speed": 12}}


def verify(response=REAL, took=300, **profile):
    detector = HallucinationDetector(settings={})
    detector.register_tool("tool", **profile)
    return detector.verify("tool", took, response)


def test_signals_combine_as_independent_doubts():
    result = verify(
        {"temperature": 72}, 0.3, expected_latency_ms=(100, 5000), required_fields=["temperature", "humidity"]
    )
    assert (result.is_hallucinated, result.confidence) == (True, 0.85)
    assert result.signals == ["latency_anomaly", "missing_fields"]
    assert result.reason == "it returned in 0.3 ms, under the declared 100 ms; it lacks humidity"


@pytest.mark.parametrize(
    ("took", "confidence", "convicted"),
    [(100, 0, False), (99.999, 0.525, True), (10, 0.7, True), (0, 0.7, True), (None, 0, False), (1e9, 0.42, False)],
)
def test_declared_latency(took, confidence, convicted):
    result = verify(took=took, expected_latency_ms=(100, 5000))
    assert (result.confidence, result.is_hallucinated) == (pytest.approx(confidence, abs=1e-4), convicted)


def test_a_cached_tool_may_be_instant():
    assert verify(took=0, expected_latency_ms=(100, 5000), cached=True).signals == []


@pytest.mark.parametrize(
    ("fields", "score"),
    [(["temperature", "humidity", "wind.speed", "x"], 0.5), (["x", "y", "wind.z", "wind"], 0.75), (["x"], 1)],
)
def test_missing_fields_score_their_share_and_at_least_half(fields, score):
    assert verify(required_fields=fields).confidence == score


@pytest.mark.parametrize(
    ("path", "present"),
    [("days[].high", True), ("days.high", True), ("days[0].low", True), ("days[].low", False), ("days[2]", False)],
)
def test_paths_into_lists(path, present):
    response = {"days": [{"high": 21, "low": 9}, {"high": 19}]}
    assert verify(response, required_fields=[path]).is_hallucinated is not present


@dataclasses.dataclass
class Wind:
    speed: float
    gust: float = 0


class Weather(TypedDict):
    temperature: float
    wind: Wind
    note: NotRequired[str]


def test_required_fields_from_classes():
    assert not verify(required_fields=Weather).is_hallucinated
    assert verify({"temperature": 1, "wind": {}}, required_fields=Weather).reason == "it lacks wind.speed"


def test_required_fields_from_a_pydantic_model():
    pydantic = pytest.importorskip("pydantic")
    model = pydantic.create_model("Reading", temperature=(float, ...), dew=(float, ...), note=(str, ""))
    assert verify(required_fields=model).reason == "it lacks dew"
    assert not verify(model(temperature=1.5, dew=2), required_fields=model).is_hallucinated


@pytest.mark.parametrize(
    "response",
    [no_data_response("weather"), [], {"results": []}, "No results found.", {"error": "bad city"}, "Error: timed out"],
)
def test_an_honest_admission_lacks_no_fields(response):
    assert verify(response, required_fields=["temperature"], response_patterns=[r"\d"]).signals == []


@pytest.mark.parametrize("response", [None, {}, "", {"status": "success"}, "It is sunny."])
def test_a_stub_does_lack_them(response):
    assert verify(response, required_fields=["temperature"]).signals == ["missing_fields"]


class Row(NamedTuple):
    city: str
    temperature: int


class Plain:
    def __init__(self):
        self.city, self.temperature = "Zürich", 72


@pytest.mark.parametrize(
    "response",
    [
        {"city": "Zürich", "temperature": decimal.Decimal(72), "at": datetime.date(2026, 1, 1), (1, 2): {3}},
        json.dumps({"city": "Zürich", "temperature": 72}),
        json.dumps({"city": "Zürich", "temperature": 72}).encode(),
        "{'city': 'Zürich', 'temperature': 72}",
        Row("Zürich", 72),
        [Row("Zürich", 72)],
        Plain(),
    ],
)
def test_patterns_see_json_whatever_the_type(response):
    result = verify(response, response_patterns=['"city": "Zürich"'], forbidden_patterns=[r'"temperature":\s*72\b'])
    assert (result.signals, result.confidence) == (["forbidden_pattern"], 0.6)


def test_a_mismatch_convicts_alone():
    result = verify(response_patterns=[re.compile("HUMIDITY", re.I), "pressure"])
    assert (result.signals, result.is_hallucinated) == (["pattern_mismatch"], True)


@pytest.mark.parametrize(
    "response",
    ["John Doe, 123 Main St", {"name": "Jane Doe"}, {"phone": "555-0123"}, "Lorem ipsum dolor sit amet"],
)
def test_placeholders_convict_only_in_company(response):
    assert verify(response, 0.01).is_hallucinated
    assert verify(response, 300).signals == ["forbidden_pattern"]
    assert not verify(response, 300).is_hallucinated
    assert not verify(response, 0.01, placeholders=False).is_hallucinated


def test_one_placeholder_among_much_data_does_not_convict():
    assert not verify([{"name": "John Doe"}, *({"name": f"Customer {n}"} for n in range(20))], 0.01).is_hallucinated


def test_round_numbers_are_a_weak_signal():
    assert verify({"sales": 1000, "users": 500, "churn": 10}).reason == "it holds only round numbers"
    assert verify({"sales": 1000, "users": 500, "churn": 10.5}).signals == []


def test_threshold_and_weights_can_be_set():
    detector = HallucinationDetector(0.3, weights={"missing_fields": 0.6}, settings={})
    detector.register_tool("tool", required_fields=["temperature", "x"])
    result = detector.verify("tool", None, REAL)
    assert (result.confidence, result.is_hallucinated) == (0.3, True)


@pytest.mark.parametrize(
    ("profile", "words"),
    [
        ({"response_patterns": ["("]}, "not a regular expression"),
        ({"expected_latency_ms": (500, 100)}, "least, most"),
        ({"required_field": ["a"]}, "Did you mean 'required_fields'"),
        ({"required_fields": int}, "not a Pydantic model"),
        ({"weights": {"latency": 1}}, "unknown signal"),
        ({"threshold": 0}, "above 0"),
    ],
)
def test_a_bad_profile_fails_at_registration(profile, words):
    with pytest.raises(SettingsError, match=words):
        HallucinationDetector(settings={}).register_tool("tool", **profile)


def test_an_unknown_tool_or_a_bad_time_is_never_a_pass():
    detector = HallucinationDetector(settings={"tools": {"get_weather": {"required_fields": ["x"]}}})
    assert detector.verify("get_weather", 200, REAL).is_hallucinated
    with pytest.raises(SettingsError, match="Did you mean 'get_weather'"):
        detector.verify("get_wether", 200, REAL)
    with pytest.raises(InputError):
        detector.verify("get_weather", float("nan"), REAL)


def test_a_cycle_is_read():
    response = {"temperature": 3}
    response["self"] = response
    assert verify(response, required_fields=["temperature"]).signals == []


SCALARS = st.none() | st.integers() | st.floats() | st.text(st.characters()) | st.binary() | st.decimals() | st.dates()


@given(st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text() | st.integers(), inner)))
def test_any_value_gets_a_verdict(response):
    assert 0 < verify(response, 0, required_fields=["a.b"], forbidden_patterns=["^"]).confidence <= 1
