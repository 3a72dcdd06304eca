"""Replies that tell the model, in words, whether there is data. A bare `[]` invites it to fill the silence."""

import functools
import inspect
from collections.abc import Callable, Coroutine, Iterable, Mapping, Sized
from typing import Any, ParamSpec, Protocol, overload

from groundtrace.errors import SettingsError
from groundtrace.tools.admissions import Admission, admission_in
from groundtrace.tools.response import Response
from groundtrace.tools.wrapping import is_async

P = ParamSpec("P")
Reply = dict[str, Any]


def no_data_response(data_type: str, days: int | None = None) -> Reply:
    """The reply of a look-up that worked and found nothing. `data_type` is what was sought: "sleep logs"."""
    period = "" if days is None else f" in the last {days} {'day' if days == 1 else 'days'}"
    return {
        "status": "no_data",
        "has_data": False,
        "message": f"No {data_type} data exists{period}.",
        "instruction": (
            f"Tell the user that you found no {data_type} data{period}. "
            "Do not estimate or invent any entries, figures or trends."
        ),
        "suggestion": f"Offer to {'search differently' if days is None else 'look at a longer period'}, "
        f"or to help the user add {data_type} data.",
    }


def data_response(entries: Iterable[Any]) -> Reply:
    """The reply of a look-up that found something. A lone record or text is one entry."""
    found = _entries(entries)
    if not found:
        # "has_data: true" beside nothing is the very mixed message that these replies are there to prevent.
        return no_data_response("matching") | {"entries": [], "count": 0}
    return {"status": "success", "has_data": True, "entries": found, "count": len(found)}


def _entries(value: Any) -> list[Any]:
    if value is None:
        return []
    if isinstance(value, str | bytes):
        return [value] if value.strip() else []
    if hasattr(value, "columns") and hasattr(value, "to_dict"):
        return list(value.to_dicts() if hasattr(value, "to_dicts") else value.to_dict("records"))
    if isinstance(value, Mapping) or hasattr(value, "model_dump") or hasattr(value, "_asdict"):
        return [] if isinstance(value, Sized) and not len(value) else [value]
    return list(value) if isinstance(value, Iterable) else [value]


class _Decorator(Protocol):
    @overload
    def __call__(
        self, function: Callable[P, Coroutine[Any, Any, Any]], /
    ) -> Callable[P, Coroutine[Any, Any, Reply]]: ...
    @overload
    def __call__(self, function: Callable[P, Any], /) -> Callable[P, Reply]: ...


def reports_no_data(data_type: str, *, days: int | str | None = "days") -> _Decorator:
    """Make a look-up tool answer with `data_response` or `no_data_response`.

    `days` is the period searched, or the name of the argument that holds it. An exception passes through, and so does
    a returned error: a failed query is never reported as no data.
    """
    if not isinstance(data_type, str):
        raise SettingsError('reports_no_data needs to know what the tool looks up: @reports_no_data("orders")')

    def decorate(function: Callable[..., Any]) -> Any:
        signature = inspect.signature(function)
        if isinstance(days, str) and days != "days" and days not in signature.parameters:
            raise SettingsError(f"days={days!r} is not a parameter. Valid: {', '.join(signature.parameters)}")

        def reply(value: Any, args: Any, kwargs: Any) -> Any:
            if isinstance(value, BaseException):
                raise value
            admission = admission_in(Response(value)) if isinstance(value, Mapping | str) else None
            if isinstance(value, Mapping) and ("has_data" in value or admission is Admission.FAILURE):
                return value
            if admission is Admission.FAILURE:
                return {"status": "error", "error": value}
            if admission is None and (found := _entries(value)):
                return data_response(found)
            bound = signature.bind(*args, **kwargs)
            bound.apply_defaults()
            period = bound.arguments.get(days) if isinstance(days, str) else days
            nothing = no_data_response(data_type, period if isinstance(period, int) else None)
            return nothing | {"detail": value} if admission else nothing

        def plain(*args: Any, **kwargs: Any) -> Any:
            return reply(function(*args, **kwargs), args, kwargs)

        async def coroutine(*args: Any, **kwargs: Any) -> Any:
            work = function(*args, **kwargs)
            return reply([item async for item in work] if inspect.isasyncgen(work) else await work, args, kwargs)

        waits = is_async(function) or inspect.isasyncgenfunction(function)
        wrapper: Any = functools.wraps(function)(coroutine if waits else plain)
        # Frameworks build the output schema from the return type, which is no longer the function's own.
        wrapper.__annotations__ = {**wrapper.__annotations__, "return": Reply}
        wrapper.__signature__ = signature.replace(return_annotation=Reply)
        return wrapper

    return decorate
