"""A key that is put together from what the user typed."""

import re

from groundtrace.evidence import Evidence
from groundtrace.values.words import squeeze

_SHORTEST, _LONGEST = 6, 40
_RECENT = 8


def is_pieced_together(key: str, evidence: Evidence) -> bool:
    """`LK19XPD` from "LK19 XPD"; a number from its area code and the rest; a second id from the first one's prefix."""
    if not _SHORTEST <= len(key) <= _LONGEST or not any(map(str.isdigit, key[-_SHORTEST:])):
        return False
    typed = "\n".join(one.text for one in evidence.questions[-_RECENT:])
    squeezed = squeeze(typed)
    for cut in range(len(key) - _SHORTEST + 1):
        head, tail = key[:cut], key[cut:]
        is_typed = tail in squeezed and re.search(
            rf"(?<![^\W_]){'[ ,./-]?'.join(tail)}(?![^\W_])", typed, re.IGNORECASE
        )
        if is_typed and (not head or (len(head) > 2 and head in squeezed)):
            return True
    return False
