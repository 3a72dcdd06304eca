import asyncio

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from groundtrace import Checker, InputError, Policy, Session
from groundtrace.integrations.wording import SAFE_REPLY
from groundtrace.judges import TurnJudge
from tests.builders import reply, user
from tests.integrations.shop import GUESSES_ARE_ERRORS, GUESSES_ARE_WARNINGS, HONEST, INVENTED
from tests.integrations.test_policy import HISTORY
from tests.judges.answering import NOTHING, fault, fit, opinion, says


async def slowly(chunks):
    for chunk in chunks:
        yield chunk


def relayed_sync(text, policy=None, again=None):
    return list((policy or Policy()).stream(iter(text), HISTORY, retry=again and (lambda _: iter(again))))


def relayed_async(text, policy=None, again=None):
    async def retry(corrections):
        return slowly(again)

    async def collect():
        return [piece async for piece in (policy or Policy()).stream(slowly(text), HISTORY, retry=again and retry)]

    return asyncio.run(collect())


both = pytest.mark.parametrize("relayed", [relayed_sync, relayed_async])


@both
def test_sentences_come_out_whole(relayed):
    sentences = ["Here it is, e.g. for you.\n", f"{HONEST} ", "好。", "```\nA. B\n```\n", "Bye"]
    assert relayed("".join(sentences)) == sentences


@both
@pytest.mark.parametrize("ending", ["", " Goodbye."])
def test_nothing_of_a_bad_sentence_is_shown(relayed, ending):
    assert relayed(f"I found it. {INVENTED}{ending}") == ["I found it. ", SAFE_REPLY]


@both
def test_a_retry_goes_on_from_the_last_good_sentence_and_is_capped(relayed):
    assert relayed(f"I found it. {INVENTED} Bye.", again=HONEST) == ["I found it. ", HONEST]
    assert relayed(INVENTED, again=INVENTED) == [SAFE_REPLY]


@both
def test_a_finding_is_logged_once(relayed):
    seen, text = [], f"{INVENTED} That is all. Goodbye."
    assert "".join(relayed(text, Policy("log", on_finding=seen.append))) == text
    assert [finding.text for finding in seen] == ["QQ9035518"]


def test_it_reads_no_further_than_it_must_and_closes_the_source():
    log = []

    def source():
        try:
            for chunk in ("Hello. ", None, "The ", INVENTED[4:], " Bye", "never"):
                log.append(chunk)
                yield chunk
        finally:
            log.append("closed")

    stream = Policy().stream(source(), HISTORY)
    assert (next(stream), log[-1]) == ("Hello. ", "The ")
    assert (list(stream), log[-2:]) == ([SAFE_REPLY], [" Bye", "closed"])


def test_a_long_reply_is_not_checked_again_for_every_sentence(monkeypatch):
    sizes, check = [], Session.check
    monkeypatch.setattr(
        Session, "check", lambda own, draft, judge: sizes.append(len(draft[0].text)) or check(own, "Fine.")
    )
    assert "".join(relayed_sync(text := "That is all for the moment, thank you.\n" * 2000)) == text
    assert sum(sizes) < 30 * len(text)


def test_chunks_must_be_text():
    with pytest.raises(InputError, match="take the text out"):
        relayed_sync([{"delta": "Hi"}])


@settings(deadline=None, max_examples=50)
@given(st.lists(st.sampled_from(["a", "B", ". ", ".", " ", "\n", "`", "```", "<think>", "</think>", "。", ""])))
def test_no_text_is_lost_or_added(chunks):
    assert "".join(relayed_sync(chunks, Policy("log"))) == "".join(chunks)


POLICY_CLAIM = "Shipping is free for members."


def judged_by(answer, action="retry"):
    """A policy whose judge gives `answer`, and the prompts that the judge is sent."""
    model = fit(answer)
    checker = Checker(GUESSES_ARE_WARNINGS.settings, judge=TurnJudge(model))
    return Policy(action, checker=checker, fail_closed=True), model.prompts


@both
@pytest.mark.parametrize("ending", ["", "\n"])
def test_a_judge_reads_a_streamed_reply_once_at_its_end(relayed, ending):
    policy, prompts = judged_by(NOTHING)
    sentences = ["I found it. ", f"{HONEST} ", f"Goodbye.{ending}"]
    assert relayed("".join(sentences), policy) == sentences
    assert ["Goodbye." in prompt for prompt in prompts] == [True]


@both
@pytest.mark.parametrize(("verdict", "rest"), [("no_claim", f"{INVENTED} Bye. Take care."), ("confirmed", SAFE_REPLY)])
def test_text_from_a_warning_on_waits_for_the_judge(relayed, verdict, rest):
    policy, prompts = judged_by(says(opinion(verdict)))
    assert relayed(f"Hello. {INVENTED} Bye. Take care.", policy) == ["Hello. ", rest]
    assert len(prompts) == 1


@both
def test_a_judges_fault_in_text_that_has_gone_out_is_corrected_or_disowned(relayed):
    objects, text = says(fault(len(HISTORY), POLICY_CLAIM)), f"{POLICY_CLAIM} Goodbye."
    assert relayed(text, judged_by(objects)[0], again="Please ignore that.") == [
        f"{POLICY_CLAIM} ",
        "Please ignore that.",
    ]
    assert relayed(text, judged_by(objects, "block")[0]) == [f"{POLICY_CLAIM} ", SAFE_REPLY]


def test_an_error_stops_a_stream_without_the_judge():
    model = fit()
    policy = Policy(checker=Checker(GUESSES_ARE_ERRORS.settings, judge=TurnJudge(model)))
    assert (relayed_sync(f"{INVENTED} Bye.", policy), model.prompts) == ([SAFE_REPLY], [])


def test_the_history_is_not_judged():
    policy, prompts = judged_by(NOTHING)
    policy.review([*HISTORY, *reply(HONEST), *user("Again?")]).decide(HONEST)
    assert len(prompts) == 1


@both
def test_advice_stops_a_stream_once(relayed):
    policy = Policy(severities={"warning": "advise"}, checker=GUESSES_ARE_WARNINGS)
    assert relayed(f"Hello. {INVENTED}", policy, again=f"{INVENTED} Bye.") == ["Hello. ", f"{INVENTED} ", "Bye."]
    assert relayed(INVENTED, policy) == [INVENTED]
