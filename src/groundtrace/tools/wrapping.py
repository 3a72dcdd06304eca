"""Wraps a function of any kind so that each run is timed and reported, and nothing else about it changes."""

import functools
import inspect
from collections.abc import AsyncGenerator, Awaitable, Callable, Generator
from time import perf_counter
from types import CoroutineType, GeneratorType
from typing import Any, Protocol

MAX_KEPT_ITEMS = 10_000

Arguments = tuple[tuple[Any, ...], dict[str, Any]]


class Observer(Protocol):
    def returned(self, arguments: Arguments, value: Any, milliseconds: float) -> Any:
        """Gives what the caller is to get."""

    async def returned_async(self, arguments: Arguments, value: Any, milliseconds: float) -> Any: ...

    def raised(self, arguments: Arguments, error: BaseException, milliseconds: float) -> None: ...

    def abandoned(self, arguments: Arguments, value: Any, milliseconds: float) -> None:
        """A generator was closed before its end."""


def observed(function: Callable[..., Any], observer: Observer) -> Callable[..., Any]:
    """A wrapper that `inspect` takes for the same kind of function, with the same signature."""

    def plain(*args: Any, **kwargs: Any) -> Any:
        start = perf_counter()
        try:
            value = function(*args, **kwargs)
        except Exception as error:
            observer.raised((args, kwargs), error, _since(start))
            raise
        # Another decorator may hide that the work is still to come.
        if type(value) is CoroutineType:
            return _awaited(value, (args, kwargs), observer)
        if type(value) is GeneratorType:
            return _relayed(value, (args, kwargs), observer, _since(start))
        return observer.returned((args, kwargs), value, _since(start))

    async def coroutine(*args: Any, **kwargs: Any) -> Any:
        return await _awaited(function(*args, **kwargs), (args, kwargs), observer)

    def generator(*args: Any, **kwargs: Any) -> Any:
        return (yield from _relayed(function(*args, **kwargs), (args, kwargs), observer, 0.0))

    async def async_generator(*args: Any, **kwargs: Any) -> Any:
        source: AsyncGenerator[Any, Any] = function(*args, **kwargs)
        output, arguments = _Output(0.0), (args, kwargs)
        resume: Callable[[Any], Awaitable[Any]] = source.asend
        given: Any = None
        while True:
            start = perf_counter()
            try:
                item = await resume(given)
            except StopAsyncIteration:
                await observer.returned_async(arguments, output.whole(), output.milliseconds + _since(start))
                return
            except Exception as error:
                observer.raised(arguments, error, output.milliseconds + _since(start))
                raise
            output.add(item, start)
            try:
                resume, given = source.asend, (yield item)
            except GeneratorExit:
                await source.aclose()
                observer.abandoned(arguments, output.whole(), output.milliseconds)
                raise
            except BaseException as error:
                resume, given = source.athrow, error

    if inspect.isasyncgenfunction(function):
        return functools.wraps(function)(async_generator)
    if inspect.isgeneratorfunction(function):
        return functools.wraps(function)(generator)
    return functools.wraps(function)(coroutine if is_async(function) else plain)


def is_async(function: Callable[..., Any]) -> bool:
    return inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(type(function).__call__)


def _since(start: float) -> float:
    return (perf_counter() - start) * 1000


async def _awaited(work: Awaitable[Any], arguments: Arguments, observer: Observer) -> Any:
    start = perf_counter()
    try:
        value = await work
    except Exception as error:
        observer.raised(arguments, error, _since(start))
        raise
    return await observer.returned_async(arguments, value, _since(start))


class _Output:
    """What a generator has yielded, and the time spent inside it rather than in its consumer."""

    def __init__(self, milliseconds: float) -> None:
        self.milliseconds = milliseconds
        self._items: list[Any] = []

    def add(self, item: Any, start: float) -> None:
        self.milliseconds += _since(start)
        if len(self._items) < MAX_KEPT_ITEMS:
            self._items.append(item)

    def whole(self) -> Any:
        is_text = self._items and all(isinstance(item, str) for item in self._items)
        return "".join(self._items) if is_text else self._items


def _relayed(
    source: Generator[Any, Any, Any], arguments: Arguments, observer: Observer, milliseconds: float
) -> Generator[Any, Any, Any]:
    output = _Output(milliseconds)
    resume: Callable[[Any], Any] = source.send
    given: Any = None
    while True:
        start = perf_counter()
        try:
            item = resume(given)
        except StopIteration as end:
            returned = end.value
            break
        except Exception as error:
            observer.raised(arguments, error, output.milliseconds + _since(start))
            raise
        output.add(item, start)
        try:
            resume, given = source.send, (yield item)
        except GeneratorExit:
            source.close()
            observer.abandoned(arguments, output.whole(), output.milliseconds)
            raise
        except BaseException as error:
            resume, given = source.throw, error
    observer.returned(arguments, output.whole(), output.milliseconds + _since(start))
    return returned
