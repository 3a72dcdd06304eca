"""Waits out rate limits and passing faults, and puts every other failure of an SDK into words."""

import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import NamedTuple, TypeVar

from groundtrace.platforms.base import Refusal, Store, StoreError
from groundtrace.reporting.terminal import keep_start

T = TypeVar("T")

RATE_LIMITED = 429
RETRIES, RETRIES_WHEN_LIMITED = 4, 12
LONGEST_BACKOFF_SECONDS, LONGEST_WAIT_SECONDS = 60, 900
QUOTE_WIDTH = 300
GO_ON = "Run the same command to go on"


class Answer(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: str


def patiently(store: Store, request: Callable[[], T], notify: Callable[[str], None], *, first: bool = False) -> T:
    """On the `first` request, a store that cannot be reached is more likely a wrong address, so it is not retried."""
    who, attempt = f"{store.title} at {re.sub(r'//[^/]*@', '//', store.url)}", 0
    while True:
        try:
            return request()
        except StoreError:
            raise
        except Exception as error:
            answer, cause = _answer(error), keep_start(str(error), QUOTE_WIDTH)
            is_cut_off = any(isinstance(one, store.connection_errors) for one in _chain(error))
        if answer:
            _require_passing(store, who, answer)
            problem = f"{who} {'limits the rate' if answer.status == RATE_LIMITED else f'answered {answer.status}'}"
        elif not is_cut_off:
            raise StoreError(f"{who} gave an answer that cannot be read ({cause}); check {store.url_variable}")
        elif first:
            raise StoreError(f"cannot reach {who}; check {store.url_variable}")
        else:
            problem = f"cannot reach {who}"
        wait = _asked_wait(answer.headers) if answer else None
        wait = min(2**attempt, LONGEST_BACKOFF_SECONDS) if wait is None else wait
        if wait > LONGEST_WAIT_SECONDS:
            raise StoreError(f"{problem}, and asks for a wait of {wait:,.0f} s. {GO_ON} after it")
        attempt += 1
        if attempt > (RETRIES_WHEN_LIMITED if answer and answer.status == RATE_LIMITED else RETRIES):
            raise StoreError(f"{problem}, after {attempt} tries. {GO_ON}")
        notify(f"{problem}; waiting {wait:.0f} s")
        time.sleep(wait)


def _require_passing(store: Store, who: str, answer: Answer) -> None:
    said = f"{answer.status} {keep_start(' '.join(answer.body.split()), QUOTE_WIDTH)}".strip()
    if answer.status in (401, 403):
        raise StoreError(f"{who} denied access ({said}); check {store.key_variables}")
    if answer.status < 500 and answer.status not in (408, RATE_LIMITED):
        fix = f"; check {store.url_variable} and the server's version" if answer.status in (404, 405) else ""
        fix = f"; check {store.url_variable}" if answer.status < 400 else fix
        raise Refusal(f"{who} refused a request ({said}){fix}")


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__


def _answer(error: Exception) -> Answer | None:
    """The SDKs keep the HTTP response on their exception, in it, or on the one that it wraps."""
    for one in _chain(error):
        response = getattr(one, "response", None)
        holder = one if response is None else response
        if isinstance(status := getattr(holder, "status_code", None), int):
            headers = {name.lower(): value for name, value in (getattr(holder, "headers", None) or {}).items()}
            return Answer(status, headers, str(getattr(holder, "text", None) or getattr(holder, "body", None) or ""))
    return None


def _asked_wait(headers: Mapping[str, str]) -> float | None:
    asked = headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(asked))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(asked).timestamp() - time.time())
    return None
