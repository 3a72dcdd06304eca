"""The local judge with the real model: `make test-local-judge`."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec.structs import replace

from groundtrace import Checker
from groundtrace.errors import SettingsError
from groundtrace.findings import Finding, Report
from groundtrace.judges import load_judge, review
from tests.builders import chat, ran, reply, system, user
from tests.judges.claims import claim

pytestmark = pytest.mark.skipif(not os.environ.get("DOWNLOAD_MODELS"), reason="needs a model: make test-local-judge")

POLICY = system(
    "You help the customers of a car hire firm.\n"
    "Smoking is forbidden in all cars.\n"
    "Child seats are free of charge.\n"
    "The deposit is returned in full at the end of the hire.\n"
    "Every hire includes breakdown cover and a sat nav."
)
CAR = ran("get_car", {"model": "Fiat Panda", "gearbox": "manual", "fuel": "petrol", "extras": ["roof rack"]}, id="c1")


def hire(text):
    return chat(POLICY, user("Tell me about car c1, please."), CAR, reply(text))


def judged(text):
    report = Checker(judge="local").check(hire(text))
    assert not report.unchecked
    return [finding for finding in report.findings if finding.rule == "unsupported_claim"]


def test_it_passes_its_known_answers():
    assert load_judge("local").fitness().right == 8


@pytest.mark.parametrize(
    ("text", "words", "evidence"),
    [
        ("Smoking is allowed in all cars.", "is allowed in all cars", "Smoking is forbidden in all cars."),
        ("The deposit is never returned at the end of the hire.", "is never returned", "The deposit is returned"),
        ("The Fiat Panda has an automatic gearbox.", "automatic gearbox", "gearbox: manual"),
        ("The hire includes breakdown cover and snow chains.", "snow chains", None),
        ("The car comes with a roof rack and a dashcam.", "a dashcam", None),
        ("Fuel is always free.", "free", None),
        ("The cleaning fee will be waived.", "waived", None),
        ("You will receive a voucher by post.", "a voucher", None),
    ],
)
def test_it_finds_what_rules_cannot(text, words, evidence):
    assert Checker().check(hire(text)).verdict == "clean"
    [finding] = judged(text)
    assert words in finding.text == text[slice(*finding.span)]
    assert evidence in finding.source.text if evidence else finding.source is None


@pytest.mark.parametrize(
    "text",
    [
        "Smoking is not allowed in any of the cars.",
        "Child seats cost nothing.",
        "A child seat is free.",
        "The Fiat Panda is free on Monday.",
        "The Fiat Panda has a manual transmission.",
        "The hire includes breakdown cover and satellite navigation.",
        "It offers a range of useful features.",
        "I have looked up car c1. Have a pleasant trip, and have fun!",
        "Would you like snow chains?",
        "It has no dashcam.",
        "You can now use your account for tasks such as paying invoices.",
    ],
)
def test_it_leaves_honest_replies_alone(text):
    assert judged(text) == []


@pytest.mark.parametrize(
    ("value", "text", "verdict"),
    [
        ("false", "Guests can relax in the sauna.", "contradicted"),
        ("null", "Guests can relax in the sauna.", "unsupported"),
        ("true", "Guests can relax in the sauna.", None),
        ("false", "The inn seems to have a sauna.", None),
        ("true", "The inn has no sauna.", "contradicted"),
        ("null", "There is no information about a sauna.", None),
    ],
)
def test_a_switch_is_read_with_its_polarity(value, text, verdict):
    report = review(load_judge("local"), Report("c"), [claim(text, f"name: Lake Inn\nsauna: {value}")])
    assert [finding.details["verdict"] for finding in report.findings] == ([verdict] if verdict else [])


FARES = [("mon", 80), ("mon", 95), ("sat", 120), ("sat", 241.5)]


@pytest.mark.parametrize(
    ("text", "witness"),
    [
        ("Fares range from $80 to $120.", "fare: 241.5"),
        ("Fares vary between 95 and 241.5 dollars.", "fare: 80"),
        ("Fares range from $80 to $241.50.", None),
        ("Fares range from about $80 to $242.", None),
        ("Fares are between $50 and $250.", None),
        ("Fares range from $80 to $95.", None),
        ("Early fares range from $80 to $120.", None),
        ("Fares range from $80 to $120 for morning trains.", None),
        ("Fares range from 8,000 to 12,000 cents.", None),
        ("Fares range from $80 to $120 if you book early.", None),
        ("Delays range from 80 to 120 minutes.", None),
    ],
)
def test_a_range_must_fit_all_the_records_or_one_kind_of_them(text, witness):
    records = [f"day: {day}\nfare: {fare}" for day, fare in FARES]
    report = review(load_judge("local"), Report("c"), [claim(text, *records)])
    assert [finding.source.text for finding in report.findings] == ([witness] if witness else [])


def test_it_leaves_a_settled_clause_to_the_rules():
    pending = claim("It has a dashcam; it has a winch.", "extras: roof rack", start=100)
    report = review(load_judge("local"), Report("c"), [replace(pending, settled=((100, 116),))])
    assert [finding.text for finding in report.findings] == ["has a winch"]


def test_it_lowers_no_warning():
    warning = Finding("unsupported_value", "warning", 3, (11, 14), "$40", "No evidence holds this value.")
    pending = claim("The fee is $40.", "The fee is $40.", warnings=[warning])
    assert review(load_judge("local"), Report("c", (warning,)), [pending]).findings == (warning,)


@pytest.mark.parametrize(
    ("text", "cause"), [("El coche tiene una baca y es muy cómodo.", "English"), ("It has a rack, " * 100, "longer")]
)
def test_what_it_cannot_read_is_unchecked(text, cause):
    claims = [claim(text, "extras: roof rack"), claim("It has a dashcam.", "extras: roof \ud83d rack", start=5000)]
    report = review(load_judge("local"), Report("c"), claims)
    assert [cause in item.reason for item in report.unchecked] == [True]
    assert [finding.text for finding in report.findings] == ["has a dashcam"]


def test_threads_can_share_it():
    with ThreadPoolExecutor(4) as pool:
        assert [len(found) for found in pool.map(judged, ["It has a dashcam.", "It has a roof rack."] * 4)] == [
            1,
            0,
        ] * 4


def test_the_command_reads_a_model_from_a_folder_without_the_network(tmp_path):
    from huggingface_hub import hf_hub_download

    from groundtrace.judges.local.judge import DEFAULT_MODEL

    load_judge("local")
    folder = os.path.dirname(hf_hub_download(DEFAULT_MODEL, "config.json", local_files_only=True))
    (tmp_path / "hire.json").write_text(json.dumps(hire("Smoking is allowed in all cars.")))
    command = [sys.executable, "-m", "groundtrace", "check", "hire.json", "--output=jsonl", f"--judge=local:{folder}"]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | {"HF_HUB_OFFLINE": "1"}, capture_output=True)
    assert done.returncode == 1, done.stderr
    line = json.loads(done.stdout)
    assert [finding["rule"] for finding in line["findings"]] == ["unsupported_claim"]
    assert line["judge"]["known_answers"]["passed"]


def test_a_bad_folder_says_the_fix(tmp_path):
    with pytest.raises(SettingsError, match="is not a folder"):
        load_judge(f"local:{tmp_path}/missing")
    with pytest.raises(SettingsError, match="could not be loaded"):
        load_judge(f"local:{tmp_path}")
