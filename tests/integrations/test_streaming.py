import asyncio

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from groundtrace import InputError, Policy, Session
from groundtrace.integrations.wording import SAFE_REPLY
from tests.integrations.shop import HONEST, INVENTED
from tests.integrations.test_policy import HISTORY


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
    monkeypatch.setattr(Session, "check", lambda own, draft: sizes.append(len(draft[0].text)) or check(own, "Fine."))
    assert "".join(relayed_sync(text := "That is all for the moment, thank you.\n" * 2000)) == text
    assert sum(sizes) < 30 * len(text)


def test_chunks_must_be_text():
    with pytest.raises(InputError, match="take the text out"):
        relayed_sync([{"delta": "Hi"}])


@settings(deadline=None, max_examples=50)
@given(st.lists(st.sampled_from(["a", "B", ". ", ".", " ", "\n", "`", "```", "<think>", "</think>", "。", ""])))
def test_no_text_is_lost_or_added(chunks):
    assert "".join(relayed_sync(chunks, Policy("log"))) == "".join(chunks)
