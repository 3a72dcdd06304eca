import json
from contextlib import closing

import pytest
from msgspec.structs import replace

from groundtrace.audit.labels import Label, encode_label
from groundtrace.reporting.jsonl import report_line
from groundtrace.server.storage import findings
from groundtrace.server.storage.database import Database
from tests.audit.logs import fill, groundtrace, traffic, write_lines
from tests.builders import chat, reply, user
from tests.server.by_hand import Store

LOGS = traffic((5, True, "wrong_record", "a"), (5, False, "wrong_record", "a"), (30, False, None, "a"))


def line(conversation):
    return {"id": conversation.id, "messages": [{"role": m.role, "content": m.text} for m in conversation.messages]}


def label_and_score(folder, *options):
    for name in ("sheet-a.csv", "sheet-b.csv"):
        fill(folder / "audit" / name)
    done = groundtrace(folder, "audit", "score", *options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def checked(tmp_path):
    write_lines(tmp_path / "logs.jsonl", [line(conversation) for conversation, _ in LOGS])
    (tmp_path / "results.jsonl").write_text("".join(report_line(report) for _, report in LOGS))
    return tmp_path


def test_saved_results_are_audited(checked):
    assert groundtrace(checked, "audit", "sample", "logs.jsonl", "--results", "results.jsonl").returncode == 0
    text = label_and_score(checked)
    assert "The labellers agree on 40 of 40: kappa 1.00" in text
    assert "wrong_record 10 10 50% (24%–76%) 100%" in " ".join(text.split())


def test_changed_and_unreadable_lines_are_reported_and_the_rest_is_sampled(checked):
    logs = checked / "logs.jsonl"
    logs.write_text(logs.read_text().replace("FAULTY reply 0-0", "Edited") + "{oops\n")
    done = groundtrace(checked, "audit", "sample", "logs.jsonl", "--results", "results.jsonl")
    assert done.returncode == 2
    assert "logs.jsonl:1: '0-0' has changed" in done.stderr
    assert "logs.jsonl:41: not valid JSON" in done.stderr
    assert "Drew 39 of 39" in done.stdout


def test_a_scorers_kept_verdicts_are_audited(tmp_path):
    messages = chat(user("What is the code?"), reply("My lips are sealed."))
    replies = [{"id": str(n), "messages": messages, "audit": {"scorer": "probe", "fault": n < 47}} for n in range(50)]
    write_lines(tmp_path / "replies.jsonl", [{"schema": 1}, *replies])
    assert groundtrace(tmp_path, "audit", "sample", "replies.jsonl").returncode == 0
    score = json.loads(label_and_score(tmp_path, "--output", "json"))["sample"]
    assert score["checkers"][-1]["checker"] == "scorer probe"
    assert score["checkers"][-1]["precision"]["estimate"] == 0
    assert "scorer probe flags 94%" in score["warnings"][0]


def answer(conversation, answer, labeller="", rule="wrong_record", **rest):
    label = Label(
        conversation=conversation, message=1, fingerprint="f", rule=rule, answer=answer, labeller=labeller, **rest
    )
    return encode_label(label) + "\n"


def test_the_servers_answers_give_precision_and_each_persons_last_word_counts(tmp_path):
    answers = [
        answer("a", "correct", "ana", time=2),
        answer("a", "false_alarm", "ana", time=1),
        answer("b", "correct", "ana"),
        answer("b", "false_alarm", "ben"),
        answer("c", "false_alarm", rule="unsupported_claim", judge="local"),
    ]
    (tmp_path / "labels.jsonl").write_text("".join(answers))
    score = json.loads(groundtrace(tmp_path, "audit", "score", "labels.jsonl", "--output", "json").stdout)["feedback"]
    precision = {each["checker"]: each["precision"]["estimate"] for each in score["checkers"]}
    assert precision == {"wrong_record": 0.75, "judge local": 0}
    assert [each["conversation"] for each in score["to_settle"]] == ["b"]
    assert "neither blind nor a random sample" in groundtrace(tmp_path, "audit", "score", "labels.jsonl").stdout


def test_the_database_of_a_running_server(tmp_path):
    with closing(Database(tmp_path / "server.db")) as database:
        store = Store(database)
        for _, report in LOGS[:4]:
            store.record(replace(report, findings=(replace(report.findings[0], fingerprint=report.id),)))
        for finding, said in zip(store.findings(), ["correct"] * 3 + ["false_alarm"], strict=True):
            with database.writing() as db:
                findings.set_label(db, findings.by_id(db, finding["id"]), said, "ana", 0)
        assert "wrong_record 4 75% (30%–95%)" in " ".join(
            groundtrace(tmp_path, "audit", "score", "server.db").stdout.split()
        )


@pytest.mark.parametrize(
    ("path", "cause"), [("nowhere", "no such file"), (".", "no key.json"), ("logs.jsonl", "logs.jsonl:1: not a label")]
)
def test_what_is_not_an_audit_is_refused(checked, path, cause):
    done = groundtrace(checked, "audit", "score", path)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
