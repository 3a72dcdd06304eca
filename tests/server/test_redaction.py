import contextlib
import json
import sqlite3
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from groundtrace.config import load_settings
from groundtrace.conversation import Conversation, Message, ToolCall
from groundtrace.errors import SettingsError
from groundtrace.findings import Finding, Report, Source, Unchecked
from groundtrace.server.redaction import MASK, Redactor
from groundtrace.server.storage.database import pack, to_json, unpack
from tests.builders import chat, ran, reply, user
from tests.server.process import eventually
from tests.server.spans import request_of, spans_of

EMAIL = r"[\w.]+@[\w.]+\w"
REDACT = f"redact = ['{EMAIL}']"


def telling(address):
    result = {"email": "zofia.brandt@example.org"}
    return chat(user("Which address is on my account?"), ran("account", result), reply(f"Your email is {address}."))


TRUE, INVENTED = telling("zofia.brandt@example.org"), telling("quentin.ferrow@example.org")


def everything_stored(folder):
    """The files' bytes, and each compressed value unpacked."""
    stored = [path.read_bytes() for path in folder.iterdir()]
    with contextlib.closing(sqlite3.connect(folder / "groundtrace.db")) as db:
        for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            for value in (value for row in db.execute(f"SELECT * FROM {table}") for value in row):
                with contextlib.suppress(TypeError, zlib.error):
                    stored.append(zlib.decompress(value))
    return b"\n".join(stored).lower()


def holds_an_address(data):
    return any(name in data for name in (b"zofia", b"brandt", b"quentin", b"ferrow"))


def test_the_check_sees_the_values_and_nothing_stored_or_sent_does(serve, webhook):
    route = f'routes = [{{name = "all", url = "{webhook.url}", group_by = ["conversation"], group_wait_seconds = 0}}]'
    server = serve(f'quiet_seconds = 0\nkeep = "all"\n{REDACT}\n{route}')
    for number, messages in enumerate((TRUE, INVENTED)):
        server.export(request_of(spans_of(messages, **{"session.id": f"zofia{number}@example.org"})))
        # A post waits only briefly for the one checking process.
        server.settle()
        body = {"messages": messages, "metadata": {"tenant": "zofia@example.org"}}
        answer = server.http.post("/v1/check", json=body).raise_for_status()
    assert "quentin" in answer.json()["findings"][0]["text"]
    assert server.http.get("/v1/summary").json()["verdicts"] == {"flagged": 2, "unchecked": 0, "clean": 2}
    eventually(lambda: len(webhook.taken) == 2)
    stored = everything_stored(server.folder)
    assert b"which address is on my account" in stored
    assert not holds_an_address(stored + b"".join(delivery.body for delivery in webhook.taken))


def test_a_trace_that_waits_through_a_crash_is_unchecked_and_was_never_on_disk(serve):
    server = serve(f"quiet_seconds = 3600\n{REDACT}")
    server.export(request_of(spans_of(INVENTED)))
    server.process.kill()
    server.process.wait()
    stored = everything_stored(server.folder)
    assert (b"which address" in stored, holds_an_address(stored)) == (True, False)
    with contextlib.closing(sqlite3.connect(server.folder / "groundtrace.db")) as db, db:
        db.execute("UPDATE traces SET due = 0")
    server = serve(REDACT)
    server.settle()
    summary = server.http.get("/v1/summary?view=unchecked")
    assert (summary.json()["verdicts"]["unchecked"], "redacted copy" in summary.text) == (1, True)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text(' \n\t"\\/,é'), st.integers(0, 3))
def test_a_value_is_masked_inside_any_depth_of_json_which_stays_valid(around, depth):
    text = f"{around} \nzoë@example.org\n{around}"
    encoded = text
    for _ in range(depth):
        encoded = json.dumps(encoded)
    masked = Redactor([r"\bzoë@example\.org"]).masked(encoded)
    assert len(masked) == len(encoded)
    for _ in range(depth):
        masked = json.loads(masked)
    assert masked.replace(MASK, "") == text.replace("zoë@example.org", "")


def test_parts_of_a_value_that_a_finding_quotes_are_masked_too():
    said = "I charged card 4111 7302 9958 6642 for Name: Zofia Brandt."
    call = ToolCall("charge", {"card": 4111730299586642, "4111 7302 9958 6642": True})
    conversation = Conversation("c", (Message("assistant", said, (call,)),), metadata={"user": "Name: Zofia Brandt"})
    details = {
        "key": "Brandt",
        "expected": 6642,
        "differences": [{"asked": "2"}],
        "lookalike_count": 2,
        "tool": "charge",
    }
    source = Source(0, "charge", "people.Zofia", "for Zofia Bran…")
    finding = Finding(
        "wrong_record", "error", 0, (32, 34), "42", "The card ending 6642 is not Brandt's.", "f", source, details
    )
    report = Report("c", (finding,), (Unchecked("cut", text="9958"),), conversation=conversation)
    stored = Redactor([r"\d{4}( ?\d{4}){3}", r"(?<=Name: )\w+ \w+"]).report(report)
    assert [
        part for part in (b"4111", b"42", b"9958", b"Zofia", b"Bran", b"differences") if part in to_json(stored)
    ] == []
    [masked] = unpack(pack(stored), Report).findings
    assert (masked.span, masked.summary) == (finding.span, f"The card ending {MASK * 4} is not {MASK * 6}'s.")
    assert (masked.details["lookalike_count"], masked.details["tool"]) == (2, "charge")


def test_an_argument_can_be_known_by_its_key():
    message = Message("assistant", calls=(ToolCall("verify", {"pin": "7302", "tries": 3}),))
    stored = Redactor([r'(?<="pin": ")\d+']).report(Report("c", conversation=Conversation("c", (message,))))
    assert json.loads(stored.conversation.messages[0].calls[0].arguments) == {"pin": MASK * 4, "tries": 3}


def test_a_report_with_nothing_to_hide_is_unchanged():
    report = Report("c", conversation=Conversation("c", (Message("assistant", "Hello", (ToolCall("a", [1, None]),)),)))
    assert Redactor([EMAIL, "x*"]).report(report) == report


def test_a_bad_pattern_is_refused():
    with pytest.raises(SettingsError, match="not a regular expression"):
        load_settings({"server": {"redact": ["("]}})
