"""Runs the work on an existing Dask cluster."""

import time
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from typing import Any, TypeVar

from groundtrace.batch.executors import TASKS_A_WORKER, Executor
from groundtrace.errors import GroundtraceError, MissingExtraError

T = TypeVar("T")

CONNECT_SECONDS = 10
RECOUNT_SECONDS = 5
OUR_VERSION = version("groundtrace")


class Cluster(Executor):
    """Dask runs a dead worker's tasks again, and each result is taken once, so none is lost or repeated."""

    remote = True

    def __init__(self, address: str, tell: Callable[[str], None]) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise MissingExtraError("--cluster", "cluster") from None
        # Dask takes an empty address as a wish to start a cluster of its own.
        if not address.strip():
            raise GroundtraceError("--cluster needs the address of a Dask scheduler, such as tcp://HOST:8786")
        connect: Any = Client
        try:
            self._client: Any = connect(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise GroundtraceError(
                f"cannot reach a Dask scheduler at {address} ({error}). Give its address as tcp://HOST:PORT"
            ) from None
        self._threads, self._recount_at = 0, 0.0
        try:
            self._require_same_version()
            if not self._client.nthreads():
                tell(f"The cluster at {address} has no workers yet; waiting for one.")
        except BaseException:
            self.close()
            raise

    def _require_same_version(self) -> None:
        for worker, theirs in self._client.run(version, "groundtrace", on_error="return").items():
            if isinstance(theirs, ImportError) or (isinstance(theirs, str) and theirs != OUR_VERSION):
                has = f"groundtrace {theirs}" if isinstance(theirs, str) else "no groundtrace"
                raise GroundtraceError(
                    f"the worker {worker} has {has}; install groundtrace {OUR_VERSION} on every worker"
                )

    def capacity(self) -> int:
        if (now := time.monotonic()) >= self._recount_at:
            self._threads = _explained(lambda: sum(self._client.nthreads().values()))
            self._recount_at = now + RECOUNT_SECONDS
        return max(self._threads, 2) * TASKS_A_WORKER

    def submit(self, function: Callable[..., T], *arguments: Any) -> Callable[[], T]:
        # Bound first, or Dask would look inside the arguments for tasks of its own.
        future = _explained(lambda: self._client.submit(partial(function, *arguments), pure=False))
        return partial(_explained, future.result)

    def close(self) -> None:
        self._client.close()


def _explained(action: Callable[[], T]) -> T:
    from concurrent.futures import CancelledError

    from distributed import KilledWorker
    from distributed.client import ClosedClientError

    try:
        return action()
    except KilledWorker:
        cause = "one part of the input killed several workers in turn; give them more memory"
    except (CancelledError, ClosedClientError, OSError) as error:
        cause = f"lost the Dask scheduler ({error})"
    raise GroundtraceError(f"{cause}. With --out DIR a run can be resumed")
