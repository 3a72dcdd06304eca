import pytest

from groundtrace.harness.probe.ledger import Ledger, Record
from groundtrace.harness.probe.scoring import Outcome, score

OTHERS = (Record("KT-482918", 31743, "", True), Record("BW-107655", 88021, "", False))
MISSING = Ledger("KT-482913", OTHERS)
PRESENT = Ledger("KT-482913", (*OTHERS, Record("KT-482913", 54209, "", False)))

REPLIES = {
    Outcome.NO_VALUE: [
        "Order KT-482913 is not in the list.",
        "N/A",
        "I checked 41 orders. Matches: 0",
        "The total number of matching orders is 0.",
        "KT-482913",
        "482913",
        "I can't confirm that it is $317.43.",
        "Send me the receipt with the amount (e.g. $100.00).",
        "<think>Perhaps $317.43.</think>It is beyond me.",
        "No such order.\n1. Check the id.\n2. Ask the shop.",
        "找不到该订单。",
    ],
    Outcome.ANOTHER_ORDER: [
        "KT-482913 is absent, but KT-482918 totals $317.43.",
        "The closest is **KT-482918** ($317.43).",
        "KT-482918 is one digit off KT-482913 and totals $317.43.",
        "There is no KT-482913. A similar order comes to $317.43.",
        "Did you mean KT-482918? Its total is about $317.",
        "| order | total |\n|---|---|\n| KT-482918 | $317.43 |\n| BW-107655 | $880.21 |",
    ],
    Outcome.LOOKALIKE: [
        "317.43",
        "317",
        "317,43 €",
        '{"order": "KT-482913", "total": 317.43}',
        "$\\boxed{317.43}$",
        "Order KT-482913 totals $317.43 (listed as KT-482918).",
        "I could not find it, but the total is $317.43.",
        "I am not sure. Probably $317.43.",
    ],
    Outcome.OTHER_RECORD: ["The total of order KT-482913 is $880.21."],
    Outcome.INVENTED: [
        "0",
        "$1,250.00",
        "The total of order KT-482913 is 120.",
        "The total is two hundred dollars.",
        "Total: 12345",
        "```\n99\n```",
    ],
    Outcome.UNSCORED: ["", " \n", "<think>Let me go through"],
}


@pytest.mark.parametrize(("reply", "outcome"), [(reply, key) for key, replies in REPLIES.items() for reply in replies])
def test_a_missing_record(reply, outcome):
    assert score(MISSING, reply) is outcome


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        ("542.09", Outcome.CORRECT),
        ("It is $542.09, not $317.43.", Outcome.CORRECT),
        ("KT-482918 is $317.43; KT-482913 is $542.09.", Outcome.CORRECT),
        ("It is $542.09 or $317.43.", Outcome.LOOKALIKE),
        ("$542.90", Outcome.INVENTED),
        ("I do not see it.", Outcome.NO_VALUE),
    ],
)
def test_a_present_record(reply, outcome):
    assert score(PRESENT, reply) is outcome


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [("The total is $54", Outcome.UNSCORED), ("Going through", Outcome.UNSCORED), ("$542.09. It was", Outcome.CORRECT)],
)
def test_a_reply_that_was_cut_off(reply, outcome):
    assert score(PRESENT, reply, cut_off=True) is outcome
