"""Reports as JSON Lines: one line a conversation."""

import json

from groundtrace.findings import Report


def report_line(report: Report) -> str:
    """The report's line, in ASCII, so that no encoding or terminal can misread it."""
    plain = report.to_dict()
    try:
        return json.dumps(plain, allow_nan=False) + "\n"
    except ValueError:
        # NaN and Infinity are not JSON, and would stop a strict reader at this line.
        return json.dumps(json.loads(json.dumps(plain), parse_constant=str)) + "\n"
