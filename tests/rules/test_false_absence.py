import pytest

from tests.builders import flags, ran, reply, user

LOANS = ran(
    "list_loans",
    {
        "loans": [
            {"id": "LN-20417", "title": "Dune", "status": "overdue"},
            {"id": "LN-30988", "title": "Emma", "status": "active"},
        ]
    },
)


def rules(*parts):
    return [rule for rule, _ in flags(*parts)]


@pytest.mark.parametrize(
    "text",
    [
        "You have no loans.",
        "You don't have any loans on your account.",
        "I couldn't find any loans.",
        "No loans were found.",
        "You have no overdue loans.",
        "Your loan list is empty.",
        "I couldn't find LN-20417.",
    ],
)
def test_denying_what_was_returned(text):
    assert rules(user("What loans do I have?"), LOANS, reply(text)) == ["false_absence"]


@pytest.mark.parametrize(
    "text",
    [
        "You have no other loans.",
        "You have no lost loans.",
        "There are no loans due in May.",
        "You have no fines.",
        "No problem!",
    ],
)
def test_narrower_denials_pass(text):
    assert rules(user("What loans do I have?"), LOANS, reply(text)) == []


def test_a_denial_may_inherit_the_questions_condition():
    assert rules(user("Do I have any loans by Tolstoy?"), LOANS, reply("I couldn't find any loans.")) == []


def test_an_empty_file():
    asked = user("What's in todo.txt?")
    assert rules(asked, ran("read_file", "buy stamps\ncall the vet", path="todo.txt"), reply("The file is empty.")) == [
        "false_absence"
    ]
    assert rules(asked, ran("read_file", "", path="todo.txt"), reply("The file is empty.")) == []


def test_a_field_that_has_a_value():
    parcel = ran("get_parcel", {"id": "PX-77310", "tracking_number": "ZZ100200300"})
    assert rules(user("Track it."), parcel, reply("PX-77310 has no tracking number yet.")) == ["false_absence"]
