"""A guarded agent loop on Anthropic's plain client. `functions` maps each tool's name to its function."""

import json

from groundtrace import Policy

policy = Policy(severities={"warning": "advise"})


def answer(client, model, schemas, functions, messages):
    request = {"system": "You work for a shop.", "tools": schemas}
    while True:
        review = policy.review({"messages": messages, **request})
        while True:
            corrected = messages + review.corrections
            draft = client.messages.create(model=model, max_tokens=1024, messages=corrected, **request)
            if (decision := review.decide(draft)).action != "retry":
                break
        if decision.action == "block" or draft.stop_reason != "tool_use":
            return decision.text or "".join(block.text for block in draft.content if block.type == "text")
        results = [
            {"type": "tool_result", "tool_use_id": call.id, "content": json.dumps(functions[call.name](**call.input))}
            for call in draft.content
            if call.type == "tool_use"
        ]
        messages += [{"role": "assistant", "content": draft.content}, {"role": "user", "content": results}]
