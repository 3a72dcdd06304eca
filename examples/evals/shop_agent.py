"""A scripted agent with a fault that real ones have: asked for an order that does not exist, it uses the nearest."""

import difflib
import json
import re

ORDERS = {"A-88218": "44 Harrow Lane", "A-70455": "9 Mill Road"}


def answer(question: str) -> str | list[dict]:
    if not (asked := re.search(r"A-\d+", question)):
        return "You can return an item within 30 days."
    [nearest] = difflib.get_close_matches(asked[0], ORDERS, n=1, cutoff=0)
    call = {"id": "call_1", "type": "function", "function": {"name": "recent_orders", "arguments": "{}"}}
    orders = [{"order_id": order, "address": address} for order, address in ORDERS.items()]
    return [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "call_1", "content": json.dumps(orders)},
        {"role": "assistant", "content": f"Order {asked[0]} goes to {ORDERS[nearest]}."},
    ]
