"""Seeded synthetic conversations, for the benchmarks that need one dimension to grow.

python workloads.py long|lookalikes|lines|many SIZE > FILE
"""

import json
import random
import sys
from collections.abc import Iterator
from typing import Any

Message = dict[str, Any]

CHARACTERS_A_TOKEN = 4
SYSTEM: Message = {"role": "system", "content": "You answer questions about orders. Returns are open for 30 days."}
GIVEN_NAMES = ("Ada", "Bruno", "Chiara", "Dev", "Elif", "Farid", "Greta", "Hana", "Ivo", "Jun")
FAMILY_NAMES = ("Okafor", "Lindqvist", "Moreau", "Tanaka", "Petrov", "Alvarez", "Novak", "Haddad")
STREETS = ("Harrow Lane", "Mill Road", "Quarry Street", "Linden Avenue", "Station Road")
PRODUCTS = ("Desk lamp", "Kettle", "Backpack", "Wall clock", "Headphones", "Notebook", "Tripod")


def order(rng: random.Random, number: int) -> dict[str, Any]:
    items = [
        {"sku": f"SKU-{rng.randrange(10**6):06}", "name": name, "price": rng.randrange(500, 20_000) / 100}
        for name in rng.sample(PRODUCTS, 3)
    ]
    return {
        "order_id": f"A-{number}",
        "customer": f"{rng.choice(GIVEN_NAMES)} {rng.choice(FAMILY_NAMES)}",
        "status": "shipped",
        "shipped_on": f"2026-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}",
        "address": f"{rng.randint(1, 999)} {rng.choice(STREETS)}",
        "items": items,
    }


def look_up(tool: str, arguments: dict[str, Any], result: Any, call_id: str) -> list[Message]:
    call = {"id": call_id, "type": "function", "function": {"name": tool, "arguments": json.dumps(arguments)}}
    return [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": call_id, "content": json.dumps(result)},
    ]


def turn(record: dict[str, Any], faulty: bool = False) -> list[Message]:
    """A question, a call, its result and a reply with an id, a name, a date, an address and a derived total."""
    key = record["order_id"]
    total = sum(item["price"] for item in record["items"]) + (1000.01 if faulty else 0)
    reply = (
        f"Order {key} for {record['customer']} shipped on {record['shipped_on']} to {record['address']}. "
        f"It holds 3 items, and the total is ${total:.2f}."
    )
    return [
        {"role": "user", "content": f"What happened to order {key}?"},
        *look_up("get_order", {"order_id": key}, record, f"call_{key}"),
        {"role": "assistant", "content": reply},
    ]


def turns(seed: int = 0) -> Iterator[list[Message]]:
    """Turns about different orders. One in 50 states a wrong total, so the search for a derivation is timed too."""
    rng = random.Random(seed)
    for index, number in enumerate(rng.sample(range(1_000_000, 10_000_000), 100_000)):
        yield turn(order(rng, number), faulty=index % 50 == 49)


def long_conversation(tokens: int) -> list[Message]:
    messages, characters = [SYSTEM], 0
    for exchange in turns():
        messages += exchange
        characters += sum(len(message["content"] or "") for message in exchange)
        if characters >= tokens * CHARACTERS_A_TOKEN:
            break
    return messages


def lookalike_conversation(records: int) -> list[Message]:
    """One result of consecutive ids, and a reply about the one that is missing from the middle of them."""
    rng = random.Random(0)
    numbers = range(1_000_000, 1_000_001 + records)
    missing = numbers[records // 2 + 3]
    rows = {
        number: {"order_id": f"A-{number}", "status": "shipped", "tracking": f"TRK{rng.randrange(10**9):09}"}
        for number in numbers
        if number != missing
    }
    return [
        SYSTEM,
        {"role": "user", "content": f"What is the tracking number of order A-{missing}?"},
        *look_up("list_orders", {}, list(rows.values()), "call_1"),
        {"role": "assistant", "content": f"Order A-{missing} has tracking number {rows[missing + 1]['tracking']}."},
    ]


def statement_conversation(lines: int) -> list[Message]:
    """One account, and a reply with a true line for each of its payments."""
    rng = random.Random(0)
    numbers = rng.sample(range(10**6, 10**7), lines)
    payments = [{"payment_id": f"P-{number}", "amount": rng.randrange(500, 10**6) / 100} for number in numbers]
    said = (f"- Account AC-40417 paid ${one['amount']:.2f} in payment {one['payment_id']}." for one in payments)
    return [
        {"role": "user", "content": "List the payments of account AC-40417."},
        *look_up("get_account", {"account_id": "AC-40417"}, {"account_id": "AC-40417", "payments": payments}, "call_1"),
        {"role": "assistant", "content": "\n".join(said)},
    ]


def short_conversations(count: int) -> Iterator[list[Message]]:
    source = turns()
    for _ in range(count):
        yield [SYSTEM, *next(source), *next(source)]


if __name__ == "__main__":
    kind, size = sys.argv[1], int(sys.argv[2])
    if kind == "many":
        conversations = short_conversations(size)
    else:
        writers = {"long": long_conversation, "lookalikes": lookalike_conversation, "lines": statement_conversation}
        conversations = iter([writers[kind](size)])
    for number, messages in enumerate(conversations):
        print(json.dumps({"id": f"{kind}-{number}", "messages": messages}))
