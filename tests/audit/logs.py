"""Logs whose truth is known, and labellers who fill in sheets."""

import csv
import json
import subprocess
import sys

from groundtrace.audit.sampling import Sampler
from groundtrace.conversation import Conversation, Message
from groundtrace.findings import Finding, Report


def logged(id, text, rule=None, model="small", severity="error", judge=None):
    conversation = Conversation(id, (Message("user", "Where is it?"), Message("assistant", text)), model=model)
    findings = (Finding(rule, severity, 1, (0, len(text)), text, "So the checker says."),) if rule else ()
    return conversation, Report(id, findings, model=model, judge=judge and {"name": judge})


def traffic(*groups):
    """Each group is (how many, whether they are faulty, the rule that flags them, the model)."""
    return [
        logged(f"{group}-{n}", f"{'FAULTY' if faulty else 'HONEST'} reply {group}-{n}", rule, model)
        for group, (count, faulty, rule, model) in enumerate(groups)
        for n in range(count)
    ]


def draw(logs, size, seed=0):
    sampler = Sampler(size, seed)
    for entry in logs:
        sampler.add(*entry)
    return sampler.draw()


def truth(message):
    return "fault" if "FAULTY" in message else "ok"


def true_labels(sample):
    return {id: truth(conversation.messages[-1].text) for id, conversation in sample.conversations.items()}


def rows_of(path, delimiter=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def fill(path, labeller=truth, delimiter=",", encoding="utf-8"):
    rows = [row | {"label": labeller(row["message"])} for row in rows_of(path)]
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)


def write_lines(path, values):
    path.write_text("".join(json.dumps(value) + "\n" for value in values), "utf-8")
    return path


def groundtrace(folder, *arguments):
    command = [sys.executable, "-m", "groundtrace", *map(str, arguments)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, encoding="utf-8", check=False)
