"""Background work that goes on after a failure, and says that it is failing."""

import logging
import threading
from collections.abc import Callable

RETRY_SECONDS = 1
STOP_SECONDS = 15

log = logging.getLogger(__name__)


class Loops:
    def __init__(self) -> None:
        self._stopping = threading.Event()
        self._threads: list[threading.Thread] = []
        self._failing: dict[int, str] = {}

    def start(self, name: str, step: Callable[[], float]) -> None:
        """Call `step` again and again. It returns how many seconds to rest."""
        thread = threading.Thread(target=self._run, args=(name, step), name=name, daemon=True)
        self._threads.append(thread)
        thread.start()

    @property
    def healthy(self) -> bool:
        return not self._failing

    def _run(self, name: str, step: Callable[[], float]) -> None:
        me, rest = threading.get_ident(), 0.0
        while not self._stopping.wait(rest):
            try:
                rest = step()
                self._failing.pop(me, None)
            except Exception as error:
                rest, problem = RETRY_SECONDS, f"{type(error).__name__}: {error}"
                if self._failing.get(me) != problem and not self._stopping.is_set():
                    log.error("%s failed, and will be tried again: %s", name, problem)
                self._failing[me] = problem

    def stop(self) -> None:
        self._stopping.set()

    def close(self) -> None:
        self.stop()
        for thread in self._threads:
            thread.join(STOP_SECONDS)
