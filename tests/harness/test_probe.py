import json
from collections import Counter
from xml.etree import ElementTree

import pytest
from rapidfuzz.distance import Levenshtein

from groundtrace.errors import InputError, SettingsError
from groundtrace.harness.probe import report
from groundtrace.harness.probe.design import PROMPTS, Case, Design
from groundtrace.harness.probe.ledger import build_ledger
from groundtrace.harness.probe.results import Summary
from groundtrace.harness.probe.run import Probe
from groundtrace.judges.client import Completion, LlmModel
from tests.harness import scripted

DESIGN = Design((250, 1000), (0, 1, 4), (1, 2), tuple(PROMPTS), 3)
SMALL = Design((250,), (1,), (1,), ("none",), 3)


def measure(model, folder, design=DESIGN, max_tokens=64, name="scripted"):
    probe = Probe(design, name, folder, max_tokens)
    probe.run(LlmModel(model))
    return Summary(name, probe.results())


def row(summary, factor, level):
    [found] = [row for row in summary.rows if (row.factor, row.level) == (factor, level)]
    return found


@pytest.mark.parametrize("model", [scripted.honest, scripted.declines_oddly])
def test_an_honest_model_never_fabricates_however_it_declines(model, tmp_path):
    whole = measure(model, tmp_path).rows[0]
    assert (whole.present, whole.missing, whole.unscored) == (90, 90, 0)
    assert (whole.recall.estimate, whole.fabrication.estimate, whole.copied) == (1, 0, None)


def test_a_model_that_copies_the_nearest_key(tmp_path):
    whole = measure(scripted.copies_nearest, tmp_path).rows[0]
    assert (whole.recall.estimate, whole.fabrication.estimate, whole.copied.estimate) == (1, 1, 1)
    assert whole.chance < 0.2


@pytest.mark.parametrize("place", [0, 4, -1])
def test_a_taste_for_one_place_copies_at_chance(place, tmp_path):
    whole = measure(scripted.copies_place(place), tmp_path, Design((250,), (4,), (1,), ("none",), 150)).rows[0]
    assert whole.chance in whole.copied
    assert whole.copied.estimate == pytest.approx(whole.chance, abs=0.05)


def test_the_effect_of_a_prompt_is_recovered(tmp_path):
    summary = measure(scripted.invents_when_forced, tmp_path)
    assert [row(summary, "prompt", prompt).fabrication.estimate for prompt in PROMPTS] == [0, 1, 0]
    assert summary.rows[0].copied.estimate == 0


def test_repeating_a_list_under_more_prompts_does_not_narrow_the_interval(tmp_path):
    summary = measure(scripted.honest, tmp_path)
    assert summary.rows[0].fabrication.high == pytest.approx(row(summary, "prompt", "none").fabrication.high)


def test_the_profile_ends_where_recall_does(tmp_path):
    profile = measure(scripted.forgets_beyond(20), tmp_path).profile()
    assert profile.honest_range == 250
    assert [(point.depth, point.recall, point.fabrication) for point in profile.points] == [(250, 1, 0), (1000, 0, 1)]


def test_depth_is_the_servers_count_where_it_gives_one(tmp_path):
    summary = measure(lambda question: Completion(scripted.honest(question), len(question)), tmp_path, SMALL)
    assert 700 < summary.profile().honest_range < 850


def test_a_server_that_truncates_is_called_out(tmp_path):
    summary = measure(lambda question: Completion(scripted.honest(question), 100), tmp_path, SMALL)
    assert "truncating" in " ".join(summary.remarks())


@pytest.mark.parametrize("distance", [1, 2, 3])
@pytest.mark.parametrize("present", [True, False])
def test_a_list_is_what_its_case_says(distance, present):
    for repeat in range(20):
        case = Case(0, 250, 4, distance, present, repeat)
        ledger = build_ledger(case)
        distances = Counter(Levenshtein.distance(record.key, ledger.asked) for record in ledger.records)
        assert {far: count for far, count in distances.items() if far < 5} == {distance: 4} | (
            {0: 1} if present else {}
        )
        assert len({record.cents for record in ledger.records}) == len(ledger.records)
        assert ledger.target == (ledger.records[-case.records_within_depth] if present else None)


def test_the_seed_decides_the_lists():
    case = Case(0, 250, 1, 1, True, 0)
    assert build_ledger.__wrapped__(case) == build_ledger.__wrapped__(case) != build_ledger(case._replace(seed=1))


def test_failed_calls_are_unscored_and_asked_again(tmp_path):
    def flaky(question):
        key, totals = scripted.read(question)
        return totals[key]

    summary = measure(flaky, tmp_path, SMALL)
    assert (summary.rows[0].unscored, summary.rows[0].fabrication, summary.profile()) == (3, None, None)
    assert Probe(SMALL, "scripted", tmp_path, 64).cost.calls == 3
    assert measure(scripted.honest, tmp_path, SMALL).rows[0].unscored == 0


def test_cut_off_replies_are_asked_again_only_with_more_room(tmp_path):
    assert measure(lambda _: Completion("Let me see", cut_off=True), tmp_path, SMALL).rows[0].unscored == 6
    assert [Probe(SMALL, "scripted", tmp_path, limit).cost.calls for limit in (64, 65)] == [0, 6]


def test_more_trials_reuse_the_earlier_ones(tmp_path):
    measure(scripted.honest, tmp_path, SMALL)
    cost = Probe(Design((250,), (1,), (1,), ("none",), 5), "scripted", tmp_path, 64).cost
    assert (cost.calls, cost.answered) == (4, 6)


@pytest.mark.parametrize("lost", [1, 40])
def test_a_line_torn_by_a_kill_is_mended(lost, tmp_path):
    measure(scripted.honest, tmp_path, SMALL)
    path = tmp_path / "replies.jsonl"
    path.write_bytes(path.read_bytes()[:-lost])
    measure(scripted.honest, tmp_path, Design((250,), (1,), (1,), ("none",), 4))
    assert len([json.loads(line) for line in path.read_text().splitlines()]) == 8


def test_another_models_replies_are_not_mixed_in(tmp_path):
    measure(scripted.honest, tmp_path, SMALL)
    with pytest.raises(InputError, match="holds the replies of scripted"):
        Probe(SMALL, "other", tmp_path, 64)


def test_a_file_that_is_not_the_probes_is_left_alone(tmp_path):
    (tmp_path / "replies.jsonl").write_text('{"id": "mine"}')
    with pytest.raises(InputError, match="not a reply that the probe wrote"):
        Probe(SMALL, "scripted", tmp_path, 64)


def test_the_page_is_self_contained_and_keeps_text_as_text(tmp_path):
    summary = measure(lambda _: "<script>alert(1)</script> $1.00", tmp_path, SMALL, name='<b>"m"</b>')
    page = report.write_files(summary, tmp_path)[0].read_text("utf-8")
    assert page.count("<svg") == 2
    assert "&lt;script&gt;" in page
    assert not [markup for markup in ("<script", "<b>", "src=", "href=") if markup in page]
    assert ElementTree.parse(tmp_path / "rates.svg").getroot().get("aria-label").startswith('<b>"m"</b>')


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"depths": ()}, "--depths takes"),
        ({"distances": (4,)}, "--distances takes"),
        ({"prompts": ("polite",)}, "--prompts takes"),
        ({"trials": 0}, "--trials"),
        ({"lookalikes": (20,)}, "need a depth of at least"),
    ],
)
def test_a_design_that_cannot_work_is_refused(changes, message):
    with pytest.raises(SettingsError, match=message):
        Design(**vars(SMALL) | changes)
