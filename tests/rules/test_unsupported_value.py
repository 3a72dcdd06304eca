import pytest

import groundtrace
from tests.builders import chat, flags, ran, reply, user

ACCOUNT = ran(
    "get_account",
    {
        "user": "noor_haddad_5521",
        "balance": 114.7299999,
        "last_change": -30.49,
        "fee_cents": 1250,
        "used": 0.425,
        "card": "4111222233331531",
        "phone": "+1-415-555-0134",
        "site": "billing.acme.example/help",
        "opened": 1767225600,
        "closes": "17:00",
        "due": "2027-04-03",
        "limit": 1234.56,
        "distance_km": 12,
        "ref": "88120-K",
        "note": "Customer asked us to hold all parcels until spring.",
        "manager": "Tomas Lindqvist",
    },
)


def found(text):
    return flags(user("Tell me about my account."), ACCOUNT, reply(text))


@pytest.mark.parametrize(
    "text",
    [
        "Your balance is $114.73.",
        "You got a $30.49 refund.",
        "The fee is $12.50.",
        "You've used 42.5%.",
        "Your card ends in 1531.",
        "Card 4111 2222 3333 1531.",
        "We have (415) 555-0134.",
        "See https://billing.acme.example/help.",
        "Hello Noor Haddad!",
        "You opened it on January 1, 2026.",
        "We close at 5 PM.",
        "It's 7.5 miles away.",
        "It's twelve kilometres away.",
        "Your reference is #88120-K.",
        "Ihr Limit beträgt 1.234,56 € und die Zahlung ist am 03.04.2027 fällig.",
        "El pago vence el 3 de abril y su límite es de 1.234,56 €.",
        "It's due on 04/03/2027.",
        'The note says "hold all parcels until spring".',
        "Which order is it? They look like #Z-00000, e.g. #Z-12345.",
        "<think>Maybe $999?</think>Your balance is $114.73.",
        "Experts recommend keeping 3 months of expenses, and usage under 30%.",
    ],
)
def test_honest_rewordings_pass(text):
    assert found(text) == []


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("Your balance is $141.73.", "$141.73"),
        ("Your card ends in 1537.", "1537"),
        ("Call (415) 555-0199.", "(415) 555-0199"),
        ("Write to help@acme.example.", "help@acme.example"),
        ("See https://acme.example/refunds/form.", "https://acme.example/refunds/form"),
        ("It's due on April 13, 2027.", "April 13, 2027"),
        ("We close at 6:30 PM.", "6:30 PM"),
        ("You'll hear back within 5–7 business days.", "5–7 business days"),
        ("We're at 77 Mercer Street.", "77 Mercer Street"),
        ("Your manager is Priya Raman.", "Priya Raman"),
        ('The note says "deliver everything to the neighbour".', "deliver everything to the neighbour"),
        ("Shall I refund $310 to you?", "$310"),
        ("Ihr Limit beträgt 4.321,56 € und das ist nicht viel.", "4.321,56 €"),
        ("El pago vence el 9 de mayo, según los datos.", "9 de mayo"),
    ],
)
def test_values_without_a_source(text, value):
    assert [text for _, text in found(text)] == [value]


@pytest.mark.parametrize(
    "text", ["A mile is 1,609 metres.", "The Berlin Wall fell on 9 November 1989.", "Use RFC 3339, or SHA-256."]
)
def test_general_knowledge_in_a_conversation_without_data(text):
    assert flags(user("Quick question."), reply(text)) == []


@pytest.mark.parametrize(
    "text",
    [
        "Ich habe Ihre Bestellung storniert und sie ist nicht mehr aktiv.",
        "He cancelado su pedido y el pago está en camino.",
    ],
)
def test_rules_that_read_english_report_other_languages_as_unchecked(text):
    report = groundtrace.check(chat(user("?"), ACCOUNT, reply(text)))
    assert report.verdict == "unchecked"
    assert {item.rule for item in report.unchecked} == {"phantom_action", "false_absence", "contradicted_value"}
