"""Redacted spans as they were sent. The check needs them, and they never leave memory."""

import threading
from collections.abc import Mapping
from hashlib import blake2b

from cachetools import TTLCache

from groundtrace.config.server import ServerSettings
from groundtrace.server.storage.traces import MEGABYTE, QuietTrace

MOST_BYTES = 256 * MEGABYTE
# Beyond the waits that the settings give, for a backlog.
SPARE_SECONDS = 3600


class Originals:
    def __init__(self, settings: ServerSettings) -> None:
        life = settings.quiet_seconds + max(settings.late_seconds, settings.session_seconds) + SPARE_SECONDS
        self._spans: TTLCache[bytes, bytes] = TTLCache(MOST_BYTES, life, getsizeof=len)
        self._turn = threading.Lock()

    def add(self, by_redacted: Mapping[bytes, bytes]) -> None:
        with self._turn:
            for redacted, original in by_redacted.items():
                if len(original) <= MOST_BYTES:
                    self._spans[_key(redacted)] = original

    def restored(self, trace: QuietTrace) -> QuietTrace:
        """The trace with each redacted span as it was sent, where that is still known."""
        with self._turn:
            known = {span: original for span in trace.redacted if (original := self._spans.get(_key(span)))}
        # The conversation goes on, and its next turn will need them again.
        self.add(known)
        rest = [span for span in trace.redacted if span not in known]
        return trace._replace(spans=[*trace.spans, *known.values()], redacted=rest)


def _key(redacted: bytes) -> bytes:
    return blake2b(redacted, digest_size=16).digest()
