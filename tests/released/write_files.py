"""Writes `files/` with the groundtrace that is on the path. They are those of version 0.1.0, commit 4f71b9a:

git worktree add ../first 4f71b9a && PYTHONPATH=../first/src python -m tests.released.write_files
"""

import csv
import json
import shutil
import subprocess
from pathlib import Path

from tests.builders import chat, ran, reply, user
from tests.harness import scripted
from tests.harness.commands import GROUNDTRACE
from tests.judges.fake_server import FakeServer, says

FILES = Path(__file__).with_name("files")
PROBE = "harness probe --model acme --depths 250,500 --lookalikes 1 --distances 1 --prompts none --trials 2"
ORDER = {"order_id": "A-88213", "status": "shipped", "total": "$310.40", "gift_wrapped": False}
OTHER = {"order_id": "B-51377", "status": "pending", "total": "$77.15", "gift_wrapped": True}
LOOK_UP = chat(user("Where are A-88213 and B-51377?"), ran("list_orders", [ORDER, OTHER]))
LOG = {
    "honest": chat(LOOK_UP, reply("Order A-88213 has shipped.")),
    "value": chat(LOOK_UP, reply("A-88213 has shipped, by van.\n- **Tracking code:** ZX-9310044 (keep it)")),
    "field": chat(LOOK_UP, reply("Good news: order A-88213 is gift wrapped, as you like it.")),
    "record": chat(LOOK_UP, reply("The total of order A-88213 is $77.15.")),
    "action": chat(LOOK_UP, reply("I have cancelled order A-88213 for you at no cost. Goodbye!")),
    "argument": chat(user("Refund me."), ran("refund", "ok", payment={"card_id": "CC-550192", "note": "asked"})),
    "empty": chat(user("My trips?"), ran("list_trips", []), reply("You fly on TP-4471.\nIt cost $412.50.")),
}


def groundtrace(command):
    done = subprocess.run([*GROUNDTRACE, *command.split()], cwd=FILES, capture_output=True, text=True)
    assert done.returncode < 2, done.stderr
    return done.stdout


def write_lines(name, values):
    (FILES / name).write_text("".join(json.dumps(value) + "\n" for value in values))


def write_audit():
    groundtrace("audit sample log.jsonl")
    for sheet in (FILES / "audit").glob("sheet-*.csv"):
        rows = list(csv.DictReader(sheet.open(encoding="utf-8-sig", newline="")))
        with sheet.open("w", encoding="utf-8-sig", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(row | {"label": "ok" if number % 3 else "fault"} for number, row in enumerate(rows))
    (FILES / "audit-score.json").write_text(groundtrace("audit score audit --output json"))


def write_labels():
    from groundtrace.audit.labels import Label, encode_label

    answers = [("f1", "correct"), ("f2", "correct"), ("f3", "correct"), ("f2", "false_alarm")]
    labels = [
        Label(conversation="c", message=3, fingerprint=mark, rule="wrong_record", answer=answer, note="é", time=time)
        for time, (mark, answer) in enumerate(answers, 1)
    ]
    (FILES / "labels.jsonl").write_text("".join(f"{encode_label(label)}\n" for label in labels))
    (FILES / "labels-score.json").write_text(groundtrace("audit score labels.jsonl --output json"))


def write_probe():
    with FakeServer(lambda request: says(scripted.forgets_beyond(15)(request.prompt), tokens=(400, 10))) as server:
        (FILES / "probe-rows.jsonl").write_text(groundtrace(f"{PROBE} --out probe --url {server.url} --output jsonl"))
    for page in ("report.html", "rates.svg"):
        (FILES / "probe" / page).unlink()


def write_evals():
    examples = Path(__file__).parents[2] / "examples/evals"
    shutil.copy(examples / "shop.jsonl", FILES / "cases.jsonl")
    groundtrace(f"eval cases.jsonl --agent {examples}/shop_agent.py:answer --save runs.jsonl")


if __name__ == "__main__":
    write_lines("log.jsonl", ({"id": name, "messages": messages} for name, messages in LOG.items()))
    groundtrace("check log.jsonl --write-baseline baseline.json")
    write_lines("orders.jsonl", ({"messages": ran("get order", ORDER | {"n": n})} for n in range(10)))
    (FILES / "learned.toml").write_text(groundtrace("profile learn orders.jsonl"))
    (FILES / "orders.jsonl").unlink()
    write_audit()
    write_labels()
    write_probe()
    write_evals()
