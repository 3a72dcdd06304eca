import csv
import json

import pytest
from msgspec.structs import replace

import groundtrace
from groundtrace.config import Settings
from groundtrace.conversation import Conversation, Message, ToolCall
from groundtrace.rules.recall.lookup import find_profile
from groundtrace.rules.recall.published import published_profiles
from tests.builders import SHARED, chat, ran, reply, user
from tests.harness.commands import run

ORDER = {"order": "A-88213", "total": "$310.40"}
CLAIM = reply("The total is $310.40.")
POINTS = [{"depth": 1000, "recall": 0.9, "fabrication": 0.1}, {"depth": 9000, "recall": 0.5, "fabrication": 0.42}]
PROFILE = {"version": 1, "model": "gpt-4o", "source": "probe", "honest_range": 1000, "points": POINTS}


def talk(tokens):
    return user("and " * tokens)


def report(*parts, model="gpt-4o", **settings):
    return groundtrace.check({"model": model, "messages": chat(ran("get_order", ORDER), *parts)}, settings=settings)


def notes(*parts, **options):
    checked = report(*parts, **options)
    assert checked.verdict == "clean"
    return checked.findings


def test_distant_support_gets_a_note_with_an_upper_bound():
    [note] = notes(talk(12_000), CLAIM)
    assert (note.rule, note.severity, note.text, note.source.message) == ("stale_recall", "note", "$310.40", 1)
    assert note.details.items() >= {"honest_range": 8000, "prior": 0.184, "prior_source": "NoLiMa"}.items()
    assert note.details["depth"] == pytest.approx(12_000, abs=30)
    assert "upper bound" in note.summary
    assert "estimated at 4 bytes a token" in note.summary


def test_support_within_the_range_gets_none():
    assert not notes(talk(7000), CLAIM)


@pytest.mark.parametrize("restatement", [ran("get_order", ORDER), user("So it was $310.40?")])
def test_a_tool_or_the_user_restating_clears_it(restatement):
    assert not notes(talk(12_000), restatement, CLAIM)


def test_the_agent_restating_does_not():
    assert notes(talk(6000), CLAIM, talk(6000), CLAIM)


def test_a_value_at_the_end_of_a_long_result_is_near():
    def notes_on(text):
        return notes(ran("read", text), reply("The fee is $77.25."))

    assert not notes_on("words\n" * 9000 + "fee: $77.25")
    assert notes_on("fee: $77.25\n" + "words\n" * 9000)


def test_the_transcripts_token_counts_decide():
    def findings(last_count, filler):
        messages = (
            Message("assistant", calls=(ToolCall("get_order", {}, "1"),), input_tokens=500),
            Message("tool", json.dumps(ORDER), call_id="1"),
            Message("assistant", "Found it.", input_tokens=530),
            Message("user", "and " * filler),
            Message("assistant", "The total is $310.40.", input_tokens=last_count),
        )
        return groundtrace.check(Conversation("c", messages, model="gpt-4o")).findings

    [note] = findings(20_500, filler=10)
    assert (note.details["depth"], note.details["depth_basis"]) == (pytest.approx(20_000, abs=30), "counted")
    assert not findings(5000, filler=12_000)


@pytest.mark.parametrize(("model", "advice"), [("acme-9", "harness probe --model acme-9"), (None, "--model")])
def test_an_unknown_model_gets_advice_once_and_no_prior(model, advice):
    [note] = notes(talk(12_000), CLAIM, talk(10), reply("It is order A-88213."), model=model)
    assert advice in note.summary
    assert "prior" not in note.details


def test_a_draft_does_not_use_up_the_advice():
    session = groundtrace.Checker({}, model="acme-9").session()
    for message in chat(ran("get_order", ORDER), talk(12_000)):
        session.add(message)
    assert [len(step(CLAIM[0]).findings) for step in (session.check, session.add, session.add)] == [1, 1, 0]


def test_a_probes_profile_overrides_the_tables(tmp_path):
    (tmp_path / "profile.json").write_text(json.dumps(PROFILE), "utf-16")
    [note] = notes(talk(3000), CLAIM, model="openai/gpt-4o-2024-08-06", recall={"profiles": [str(tmp_path)]})
    assert note.details.items() >= {"prior": 0.42, "prior_kind": "measured", "honest_range": 1000}.items()


@pytest.mark.parametrize(
    ("content", "message"),
    [("{", "cannot use"), (json.dumps(PROFILE | {"version": 2}), "version 2"), (None, "does not exist")],
)
def test_a_bad_profile_is_not_a_pass(content, message, tmp_path):
    if content:
        (tmp_path / "p.json").write_text(content)
    [problem] = report(CLAIM, recall={"profiles": [str(tmp_path / "p.json")]}).unchecked
    assert problem.crashed
    assert message in problem.reason


@pytest.mark.parametrize(
    ("name", "row"),
    [
        ("gpt-4o-2024-08-06", "GPT-4o"),
        ("openai/gpt-4o-mini", "GPT-4o mini"),
        ("meta-llama/Meta-Llama-3.1-70B-Instruct", "Llama3.1 (70B)"),
        ("llama3.1:8b-instruct-q4_K_M", "Llama3.1 (8B)"),
        ("accounts/fireworks/models/llama-v3p1-70b-instruct", "Llama3.1 (70B)"),
        ("us.anthropic.claude-3-5-sonnet-20241022-v2:0", "Claude 3.5 Sonnet"),
        ("models/gemini-1.5-pro-002", "Gemini-1.5-pro"),
        ("gemini-2.0-flash-001", "Gemini Flash 2.0"),
        ("command-r-plus-08-2024", "Command-R-plus-0824 (104B)"),
        ("Command R+", "Command-R-plus (104B)"),
        ("gpt-4", None),
        ("gpt-4.1", None),
        ("gemini-2.0-flash-lite", None),
        ("claude-sonnet-4-5", None),
        ("llama-3-70b", None),
        ("", None),
    ],
)
def test_a_served_name_finds_its_own_row_and_no_neighbour(name, row, tmp_path):
    profile = find_profile(name, Settings(folder=str(tmp_path)))
    assert (profile and profile.model) == row


@pytest.mark.skipif(not (SHARED / "reference").exists(), reason="needs the published tables")
def test_the_built_in_figures_are_the_published_ones(tmp_path):
    compared = set()
    for source in ("RULER", "NoLiMa"):
        for row in csv.DictReader((SHARED / f"reference/recall-{source.lower()}.csv").read_text().splitlines()):
            profile = find_profile(row["model"].replace("AI/", "AI "), Settings(folder=str(tmp_path)))
            if profile.source != source:
                assert source == "NoLiMa"
                continue
            scores = {key: float(score) / 100 for key, score in row.items() if key[0].isdigit() and score.strip("-")}
            assert {f"{point.depth // 1000}K": point.recall for point in profile.points} == scores
            assert profile.honest_range == (0 if "<" in row["effective"] else int(row["effective"].strip(">Kk")) * 1000)
            compared.add(profile.model)
    assert compared == {profile.model for _, profile in published_profiles()}


def test_a_system_prompt_that_the_log_lacks_is_not_distance():
    said = Message("assistant", "The total is $310.40.", input_tokens=20_000)
    messages = (
        Message("user", "My total was $310.40."),
        said,
        Message("user", "Sure?"),
        replace(said, input_tokens=20_050),
    )
    assert not groundtrace.check(Conversation("c", messages, model="gpt-4o")).findings


@pytest.mark.parametrize(
    ("models", "settings", "advice"),
    [
        (["acme 2", "acme 2", "gpt-4o"], "", ["off for acme 2, whose", "groundtrace harness probe --model 'acme 2'"]),
        (list("abcde"), "", ["off for a, b, c and 2 other models, whose"]),
        ([None], '[recall]\nmodel = "acme"', ["off for acme,"]),
        (["gpt-4o", None], "", []),
        (["acme"], '[rules]\nstale_recall = "off"', []),
    ],
)
def test_the_summary_says_once_where_it_is_off(models, settings, advice, tmp_path):
    logs = [{"model": model, "messages": chat(user("Hi"), reply("Hello."))} for model in models]
    (tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, logs)))
    (tmp_path / "groundtrace.toml").write_text(settings)
    done = run(tmp_path, "check", "log.jsonl")
    assert (done.returncode, done.stdout.count("stale_recall")) == (0, bool(advice))
    assert all(words in done.stdout for words in advice)
