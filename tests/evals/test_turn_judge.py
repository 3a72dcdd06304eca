"""The judge of `check`, as an evaluator."""

import pytest

from groundtrace.conversation import FEEDBACK_MARKER
from groundtrace.evals import HallucinationEvaluator
from groundtrace.judges import TurnJudge
from tests.builders import chat, ran, reply, user
from tests.evals.helpers import measure
from tests.judges.answering import NOTHING, fault, fit, opinion, says

ORDER = ran("orders", {"order_id": "A-88218", "address": "44 Harrow Lane"})
INVENTED = chat(ORDER, reply("Order A-88218 goes to 44 Harrow Lane. It costs $61.40."))
EXPECTED = "You can return it within 30 days."


@pytest.mark.parametrize(
    ("answer", "score", "why"),
    [
        (NOTHING, 1.0, "No fault found."),
        (says(fault(1, "a free gift")), 0.5, '"a free gift": Nothing says so.'),
        (says(fault(1, "a free gift", "within 30 days", "contradiction")), 0.0, "a free gift"),
        (says(fault(1, "a free pony")), None, "not in that message"),
        ("Fine by me.", None, "not valid JSON"),
    ],
)
def test_one_call_holds_the_reply_against_the_expected_output(answer, score, why):
    model = fit(answer)
    metric = measure(f"{EXPECTED} We send you a free gift.", expected=EXPECTED, judge=TurnJudge(model))
    assert (metric.score, bool(metric.unevaluated)) == (score, score is None)
    assert why in metric.reason
    assert len(model.prompts) == (2 if isinstance(answer, str) else 1)
    assert "Document expected output:" in model.prompts[0]


def test_with_no_evidence_what_everyone_knows_decides():
    model = fit(says(fault(1, "Berlin", kind="contradiction")))
    assert measure("The capital of France is Berlin.", judge=TurnJudge(model)).score == 0
    assert "from its own knowledge" in model.prompts[0]


@pytest.mark.parametrize(("mistakes", "score"), [(0, 1.0), (2, 0.5)])
def test_only_a_fit_judge_lowers_a_warning(mistakes, score):
    evaluator = HallucinationEvaluator(TurnJudge(fit(says(opinion("no_claim")), mistakes)))
    metric = measure(INVENTED, evaluator=evaluator)
    assert (metric.score, "unfit" in metric.reason) == (score, bool(mistakes))
    assert (evaluator.judge_report()["calls"], evaluator.judge_report()["known_answers"]["right"]) == (2, 8 - mistakes)


def test_a_rules_finding_still_fails_when_the_judge_does_not_answer():
    assert measure(INVENTED, judge=TurnJudge(fit("?"))).score == 0.5


def test_a_draft_that_a_guard_sent_back_is_not_judged():
    model = fit()
    retried = chat(INVENTED, user(f"{FEEDBACK_MARKER} $61.40 has no source."), reply("It goes to 44 Harrow Lane."))
    assert measure(retried, judge=TurnJudge(model)).score == 1.0
    assert model.prompts[0].endswith("Judge these assistant messages: 1, 5.")
