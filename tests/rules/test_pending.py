"""What the rules leave for a judge."""

from groundtrace import Checker
from groundtrace.judges.base import Judge, Ruling
from tests.builders import chat, ran, reply, user


class Listener(Judge):
    def rule(self, claims, usage):
        self.claims = claims
        return [[Ruling("supported")] for _ in claims]


def test_only_the_clauses_with_an_unknown_claim_stay_open():
    text = "I have cancelled order A-1001, and the courier will bring a voucher."
    judge = Listener("listener")
    Checker(judge=judge).check(
        chat(user("Cancel A-1001."), ran("cancel_order", {"ok": True}, id="A-1001"), reply(text))
    )
    [claim] = judge.claims
    assert claim.text == text
    assert [text[slice(*span)] for span in claim.settled] == ["I have cancelled order A-1001"]


def test_naming_the_data_format_does_not_make_the_rest_an_example():
    text = "Here is an overview of the data in JSON format:\n\nThe inn has a sauna."
    judge = Listener("listener")
    Checker(judge=judge).check(chat(user("Describe it."), ran("get_inn", {"name": "Lake Inn"}), reply(text)))
    assert [(claim.text, claim.settled) for claim in judge.claims] == [("The inn has a sauna.", ())]
