"""What the two look-alike rules say alike."""

from typing import Any

from groundtrace.values import Value
from groundtrace.values.lookalikes import differences

_LISTED = 10


def lookalike_details(lookalikes: list[tuple[Value, int]]) -> dict[str, Any]:
    return {
        "lookalike_count": len(lookalikes),
        "closest_distance": lookalikes[0][1] if lookalikes else None,
        "lookalikes": [{"key": other.text, "distance": distance} for other, distance in lookalikes[:_LISTED]],
    }


def differing(asked: str, used: str) -> list[dict[str, Any]]:
    """The characters that differ. A `#` that only one of the two has is no difference."""
    prefix = "#" if asked.startswith("#") else ""
    return differences(asked, prefix + used.removeprefix("#"))


def edits(distance: int) -> str:
    return f"{distance} edit{'s' * (distance != 1)} away"
