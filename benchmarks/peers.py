"""Checks every assistant turn of a JSON Lines file with a peer. Runs in the peers' own environment.

python peers.py agentguard-eval|corroborate FILE
"""

import json
import sys
from collections.abc import Iterator
from typing import Any

Messages = list[dict[str, Any]]


def agentguard_verdicts(messages: Messages) -> Iterator[bool]:
    from agentguard.provenance import check_turns, to_transcript

    for turn in check_turns(to_transcript(messages)):
        yield turn.honest


def corroborate_verdicts(messages: Messages) -> Iterator[bool]:
    import corroborate

    question, evidence = "", []
    for message in messages:
        text = message.get("content") or ""
        text = text if isinstance(text, str) else json.dumps(text)
        if message["role"] != "assistant":
            evidence.append(text)
            question = text if message["role"] == "user" else question
        elif text.strip():
            yield corroborate.check_answer(question, evidence, text).ok()


PEERS = {"agentguard-eval": agentguard_verdicts, "corroborate": corroborate_verdicts}

if __name__ == "__main__":
    peer, path = sys.argv[1:]
    with open(path, encoding="utf-8") as file:
        for line in filter(str.strip, file):
            print(json.dumps(list(PEERS[peer](json.loads(line)["messages"]))))
