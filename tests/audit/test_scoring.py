import pytest

from groundtrace import InputError
from groundtrace.audit.scoring import score_folder, score_labels
from groundtrace.audit.sheets import SHEETS, write_audit
from tests.audit.logs import draw, fill, rows_of, traffic, true_labels, truth

# 80 of 1,000 are faulty. wrong_record: precision 90%, recall 45%. All rules: precision 56%, recall 70%.
LOGS = traffic(
    (36, True, "wrong_record", "small"),
    (4, False, "wrong_record", "small"),
    (20, True, "unsupported_value", "big"),
    (40, False, "unsupported_value", "big"),
    (24, True, None, "small"),
    (176, False, None, "small"),
    (700, False, None, "big"),
)


def audited(logs, size, seed=0):
    sample = draw(logs, size, seed)
    return score_labels(sample.key, true_labels(sample), true_labels(sample), {})


def figures(score):
    checkers = {each.checker: each for each in score.checkers}
    rates = {rate.model: rate.audited for rate in score.rates}
    one, together = checkers["wrong_record"], checkers["groundtrace"]
    return [one.precision, one.recall, together.precision, together.recall, rates[None], rates["small"]]


TRUE_FIGURES = [0.9, 0.45, 0.56, 0.7, 0.08, 0.25]


def test_labelling_everything_gives_the_true_figures():
    score = audited(LOGS, 1000)
    assert [figure.estimate for figure in figures(score)] == pytest.approx(TRUE_FIGURES)
    assert len(score.mistakes) == 44 + 24


def test_over_many_samples_the_intervals_hold_the_truth_and_the_rate_is_unbiased():
    samples = [figures(audited(LOGS, 150, seed)) for seed in range(100)]
    for intervals, true in zip(zip(*samples, strict=True), TRUE_FIGURES, strict=True):
        assert sum(true in interval for interval in intervals) >= 90
        assert sum(interval.high - interval.low for interval in intervals) / 100 < 0.6
    assert sum(sample[4].estimate for sample in samples) / 100 == pytest.approx(0.08, abs=0.005)


def test_a_scorer_that_takes_declines_for_fabrication_is_exposed():
    logs = [(*entry, {"frozen": n % 100 < 94}) for n, entry in enumerate(traffic((1000, False, None, "careful")))]
    [warning] = audited(logs, 151).warnings
    assert warning.startswith("scorer frozen flags 94% of all messages, but the audit finds 0% (0%–")


def test_a_true_rate_draws_no_warning_and_missed_faults_do():
    assert audited(traffic((50, True, "wrong_record", "a"), (450, False, None, "a")), 100).warnings == ()
    [warning] = audited(
        traffic((5, True, "wrong_record", "a"), (200, True, None, "a"), (300, False, None, "a")), 100
    ).warnings
    assert "it misses faults" in warning


def test_without_labels_on_unflagged_messages_there_is_no_recall_or_rate():
    sample = draw(LOGS, 100)
    labels = {item.id: "fault" for item in sample.key.items if item.marks.flagged}
    score = score_labels(sample.key, labels, {}, {})
    assert [figure and figure.estimate for figure in figures(score)] == [1, None, 1, None, None, None]
    assert "blank or unsure: 50 of 100" in score.warnings[0]


@pytest.fixture
def folder(tmp_path):
    write_audit(draw(traffic((4, True, "wrong_record", "a"), (6, False, None, "a")), 10), tmp_path)
    return tmp_path


def test_disagreements_go_on_a_sheet_and_settling_them_corrects_the_figures(folder):
    fill(folder / SHEETS[0])
    fill(folder / SHEETS[1], lambda message: "ok" if "0-0" in message else truth(message))
    before = score_folder(folder)
    assert before.agreement.kappa.estimate == pytest.approx((0.9 - 0.54) / (1 - 0.54))
    assert before.checkers[0].precision.estimate == 3.5 / 4
    [row] = rows_of(folder / "settle.csv")
    assert (row["item"], row["first"], row["second"]) == (before.agreement.to_settle[0].item, "fault", "ok")

    fill(folder / "settle.csv")
    after = score_folder(folder)
    assert (after.agreement.settled, after.agreement.to_settle, after.checkers[0].precision.estimate) == (1, (), 1)
    assert after.agreement.kappa == before.agreement.kappa


def test_a_later_disagreement_gets_a_sheet_of_its_own(folder):
    fill(folder / SHEETS[0])
    fill(folder / SHEETS[1], lambda message: "unsure" if "0-0" in message else "")
    score_folder(folder)
    first_round = (folder / "settle.csv").read_bytes()
    fill(folder / SHEETS[1], lambda message: "unsure" if "0-0" in message or "0-1" in message else "")
    assert len(score_folder(folder).settle_in) == 2
    assert (folder / "settle.csv").read_bytes() == first_round
    assert len(rows_of(folder / "settle-2.csv")) == 1


def test_blank_sheets_give_no_score(folder):
    with pytest.raises(InputError, match="no item has a label yet"):
        score_folder(folder)


@pytest.mark.parametrize(
    ("content", "cause"), [('{"schema": 2}', "schema 2"), ('{"schema": 1}', "damaged"), ("{", "damaged")]
)
def test_a_key_that_cannot_be_used_is_refused(folder, content, cause):
    (folder / "key.json").write_text(content)
    with pytest.raises(InputError, match=cause):
        score_folder(folder)
