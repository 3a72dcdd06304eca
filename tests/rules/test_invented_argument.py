import pytest

import groundtrace
from tests.builders import call, flags, ran, reply, system, user


@pytest.mark.parametrize(
    ("tool", "name", "value"),
    [
        ("get_policy", "policy_id", "PO-88120"),
        ("get_policy", "policy_number", 7731902),
        ("get_reservation", "reservation_id", "ZFAXKY"),
        ("wire", "recipient", "GB29NWBK60161331926819"),
        ("send_email", "to", "boss@corp.example"),
        ("login", "password", "hunter2"),
        ("login", "api_key", "<YOUR_API_KEY>"),
        ("find_customer", "zip", "30301"),
        ("find_customer", "last_name", "Doe"),
        ("send_sms", "phone", "+44 20 7946 0958"),
        ("ship", "address", "12 Acacia Avenue"),
        ("get_agenda", "today", "2024-05-01"),
    ],
)
def test_what_refers_to_something_needs_a_source(tool, name, value):
    assert flags(user("Please sort it out."), call(tool, **{name: value})) == [("invented_argument", str(value))]
    assert flags(user(f"Please sort it out, using {value} for that."), call(tool, **{name: value})) == []


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("search", {"query": "error E4012 in 2026"}),
        ("create_project", {"name": "Apollo 2027", "project_id": "apollo-2027"}),
        ("write_file", {"path": "out/report_2027.md", "content": "See ticket AB-12345"}),
        ("list_orders", {"status": "open", "limit": 50, "page": 2}),
        ("get_quote", {"symbol": "NVDA"}),
        ("get_weather", {"city": "Los Angeles"}),
        ("read_file", {"path": "README.md"}),
        ("draw", {"shapes": [{"id": "box101"}, {"id": "box102"}], "from_id": "box101"}),
    ],
)
def test_what_the_agent_may_choose_needs_none(tool, arguments):
    assert flags(user("Look into Nvidia, near LAX."), call(tool, **arguments)) == []


def test_an_example_in_the_prompt_is_no_source():
    prompt = system("Policy ids look like PO-00001, for example PO-12345.")
    assert flags(prompt, user("Show my policy."), call("get_policy", id="PO-12345")) == [
        ("invented_argument", "PO-12345")
    ]


def test_a_confirmation_that_echoes_an_invented_argument_does_not_make_it_true():
    sent = ran("send_email", "Sent to boss@corp.example", to="boss@corp.example")
    assert flags(user("Tell my boss."), sent, reply("Your boss's address is boss@corp.example.")) == [
        ("invented_argument", "boss@corp.example"),
        ("unsupported_value", "boss@corp.example"),
    ]


def test_one_id_passed_as_another_kind():
    found = flags(user("Use the card with id 7781."), call("insure", card_id="7781", trip_id="7781"))
    assert found == [("invented_argument", "7781")]


def test_arguments_that_must_come_from_a_tool():
    asked, refund = user("Refund account AC-99120."), call("refund", account="AC-99120")
    setting = {"arguments_from_tools": ["refund.account"]}
    assert flags(asked, refund) == []
    assert flags(asked, refund, **setting) == [("invented_argument", "AC-99120")]
    assert flags(asked, ran("my_accounts", ["AC-99120"]), refund, **setting) == []


def test_trying_a_path_to_read_is_only_noted():
    report = groundtrace.check(user("Please sort it out.") + call("read_file", path="config/secrets_prod.yaml"))
    assert [(finding.rule, finding.severity) for finding in report.findings] == [("invented_argument", "note")]
