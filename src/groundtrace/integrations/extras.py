"""Turns a missing framework into the command that installs it."""

from collections.abc import Iterator
from contextlib import contextmanager

from groundtrace.errors import MissingExtraError


@contextmanager
def needs(framework: str, extra: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise MissingExtraError(f"The adapter for {framework}", extra) from error
