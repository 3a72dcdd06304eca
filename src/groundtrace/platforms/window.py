"""The period that a sync covers."""

import re
from datetime import UTC, datetime, timedelta

from groundtrace.errors import GroundtraceError

# This much more is pulled, so that a trace or a session that began just before the period is read whole.
LEAD_IN = timedelta(hours=1)
UNITS = ("seconds", "minutes", "hours", "days", "weeks")
SHORT_UNITS = {"secs": "seconds", "mins": "minutes", "hr": "hours", "hrs": "hours"}

_DURATION = re.compile(r"(\d+(?:\.\d+)?) ?([a-z]+)(?: ago)?")


def start_of(since: str, now: datetime) -> datetime:
    """`since` is a length of time, or an ISO date or time, which is local unless it has an offset."""
    duration = _DURATION.fullmatch(since.strip().lower())
    written = SHORT_UNITS.get(duration[2], duration[2]) if duration else "?"
    unit = next((unit for unit in UNITS if unit.startswith(written)), None)
    try:
        if duration and unit:
            start = now - timedelta(**{unit: float(duration[1])})
        else:
            start = datetime.fromisoformat(since.strip()).astimezone(UTC)
    except (ValueError, OverflowError):
        examples = "a length such as 90m, 24h or 7d, or a time such as 2027-03-04 or 2027-03-04T17:00Z"
        raise GroundtraceError(f"--since {since!r} is not understood; give {examples}") from None
    if not datetime.fromtimestamp(0, UTC) <= start < now:
        raise GroundtraceError(f"--since {since!r} must lie between 1970 and now")
    return start
