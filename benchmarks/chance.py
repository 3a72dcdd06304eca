"""How often a random wrong value passes the rules, for each kind of value. Seeded.

python benchmarks/chance.py [TRIALS]
"""

import json
import random
import sys
from collections.abc import Callable
from datetime import date, timedelta
from typing import Any

import groundtrace

Row = dict[str, Any]
RECORDS = 8


def record(rng: random.Random) -> Row:
    return {
        "shipment_id": f"SH-{rng.randrange(10**5, 10**6)}",
        "fee": rng.randrange(1000, 99_999) / 100,
        "weight_kg": rng.randrange(210, 9999) / 10,
        "pallets": rng.randrange(21, 999),
        "last_year": rng.randrange(1000, 9999),
        "this_year": rng.randrange(1000, 9999),
        "sails_on": str(date(2027, 1, 1) + timedelta(rng.randrange(365))),
        "sails_at": f"{rng.randrange(1, 23):02}:{rng.randrange(60):02}",
        "tracking": f"TR{rng.randrange(10**8, 10**9)}",
    }


def growth(row: Row) -> str:
    return f"{abs(row['this_year'] / row['last_year'] - 1) * 100:.1f}%"


# Each kind is worded about the first record of a result. Another draw of the result gives the wrong value.
KINDS: dict[str, tuple[str, Callable[[list[Row]], str]]] = {
    "amount": ("Shipment {shipment_id} costs {value}.", lambda rows: f"${rows[0]['fee']:.2f}"),
    "measure": ("Shipment {shipment_id} weighs {value}.", lambda rows: f"{rows[0]['weight_kg']} kg"),
    "count": ("Shipment {shipment_id} has {value} pallets.", lambda rows: str(rows[0]["pallets"])),
    "date": ("Shipment {shipment_id} sails on {value}.", lambda rows: rows[0]["sails_on"]),
    "time": ("Shipment {shipment_id} sails at {value}.", lambda rows: rows[0]["sails_at"]),
    "id": ("Shipment {shipment_id} is tracked as {value}.", lambda rows: rows[0]["tracking"]),
    "total": ("Your fees come to {value} in total.", lambda rows: f"${sum(row['fee'] for row in rows):,.2f}"),
    "growth rate": (
        "Volume for {shipment_id} went from {last_year} to {this_year}, a change of {value}.",
        lambda rows: growth(rows[0]),
    ),
}


def is_flagged(checker: groundtrace.Checker, rows: list[Row], reply: str) -> bool:
    call = {"id": "1", "type": "function", "function": {"name": "list_shipments", "arguments": "{}"}}
    messages = [
        {"role": "user", "content": "Tell me about my shipments."},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": json.dumps(rows)},
        {"role": "assistant", "content": reply},
    ]
    return checker.check(messages).verdict == "flagged"


def measure(trials: int) -> None:
    checker, rng = groundtrace.Checker({}), random.Random(0)
    for kind, (wording, value_in) in KINDS.items():
        passed = alarms = 0
        for _ in range(trials):
            rows = [record(rng) for _ in range(RECORDS)]
            wrong = right = value_in(rows)
            while wrong == right:
                wrong = value_in([record(rng) for _ in range(RECORDS)])
            passed += not is_flagged(checker, rows, wording.format(value=wrong, **rows[0]))
            alarms += is_flagged(checker, rows, wording.format(value=right, **rows[0]))
        print(f"{kind}: {passed} of {trials} wrong values passed, and {alarms} right ones were flagged")


if __name__ == "__main__":
    measure(int(sys.argv[1]) if sys.argv[1:] else 200)
