import json
import subprocess
import sys
import tomllib

from groundtrace import HallucinationDetector
from groundtrace.config import load_settings
from groundtrace.config.profiles import ToolProfile
from groundtrace.conversation import Conversation, Message, ToolCall
from groundtrace.tools.learning import ProfileLearner, profiles_as_toml
from tests.builders import chat, ran, user


def order(number):
    items = [{"sku": f"K{number}"} | ({"gift": True} if number % 2 else {})]
    return {"id": number, "address": {"city": "Oslo"}, "items": items, "by_day": {"d2026_01": 3}}


def learned(results, took=lambda number: None):
    learner = ProfileLearner()
    for number, result in enumerate(results):
        answer = Message("tool", json.dumps(result), call_id="1", duration_ms=took(number))
        learner.add(Conversation("c", (Message("assistant", calls=(ToolCall("get", {}, "1"),)), answer)))
    return learner.profiles().get("get")


def learn(*arguments):
    command = [sys.executable, "-m", "groundtrace", "profile", "learn", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


def test_only_what_never_varied_is_learned():
    results = [*map(order, range(1, 13)), {"error": "not allowed"}, {"results": []}]
    assert learned(results, lambda number: 1 if number == 12 else 200 + number) == ToolProfile(
        (50, 852), ("id", "address.city", "items[].sku", "by_day")
    )


def test_few_or_identical_results_teach_nothing():
    assert learned(map(order, range(9))) is None
    assert learned([order(1)] * 50) is None


def test_real_placeholders_turn_the_heuristics_off():
    assert learned([{"name": "John Doe"}]) == ToolProfile(placeholders=False)


def test_any_tool_name_makes_valid_toml():
    profiles = dict.fromkeys(['a.b"]\n[x', "天気😀\x7f\x1b", "plain-name"], ToolProfile(required_fields=("größe",)))
    assert load_settings(tomllib.loads(profiles_as_toml(profiles, dict.fromkeys(profiles, 1)))).tools == profiles


def test_the_command_writes_settings_and_survives_a_bad_line(tmp_path):
    lines = [json.dumps({"messages": chat(user("Hi"), ran("get_order", order(n)))}) for n in range(1, 13)]
    (log := tmp_path / "log.jsonl").write_text("\n".join([*lines, "{oops"]))
    done = learn(log)
    assert (done.returncode, "log.jsonl:13" in done.stderr) == (2, True)
    detector = HallucinationDetector(settings=tomllib.loads(done.stdout))
    assert not detector.verify("get_order", None, order(77)).is_hallucinated
    assert detector.verify("get_order", None, {"id": 77}).is_hallucinated


def test_logs_without_results_are_an_error(tmp_path):
    (log := tmp_path / "log.json").write_text(json.dumps(user("Hi")))
    done = learn(log)
    assert (done.returncode, done.stdout, "no successful tool results" in done.stderr) == (2, "", True)
