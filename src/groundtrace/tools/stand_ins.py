"""A copy of a tool that answers differently: of a plain function, or of a framework's own tool object."""

import copy
import dataclasses
import functools
import inspect
import json
from collections.abc import Callable
from typing import Any, NamedTuple

from groundtrace.errors import SettingsError
from groundtrace.tools.wrapping import is_async


class Substitute(NamedTuple):
    answer: Callable[[Any, dict[str, Any]], Any]
    """From the real result and the call's arguments to what the agent gets."""
    runs_the_tool: bool
    """If not, the real result is None."""


def tool_name(tool: Any) -> str:
    names = (getattr(tool, attribute, None) for attribute in ("tool_name", "name", "__name__"))
    return next((name for name in names if isinstance(name, str)), type(tool).__name__)


def stand_in(tool: Any, substitute: Substitute) -> Any:
    """The framework takes it for the same tool. `tool` is left as it is."""
    for kind in type(tool).__mro__:
        if rewire := _REWIRINGS.get((kind.__module__.partition(".")[0], kind.__name__)):
            twin = copy.copy(tool)
            # Some of these classes refuse an attribute that is not one of their fields.
            vars(twin).update(rewire(tool, substitute))
            return twin
    if not inspect.isroutine(tool):
        raise SettingsError(
            f"{tool_name(tool)} is neither a function nor a function tool of LangChain, the OpenAI Agents SDK, "
            "Pydantic AI, ADK, Strands or FastMCP; name the tools that are to fail in `only`"
        )
    return _function(tool, substitute)


def _function(function: Callable[..., Any], substitute: Substitute) -> Any:
    signature = inspect.signature(function)

    def answer(real: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        bound = signature.bind(*args, **kwargs).arguments
        rest = next((bound.get(p.name, ()) for p in signature.parameters.values() if p.kind is p.VAR_POSITIONAL), ())
        return substitute.answer(real, bound | kwargs | {f"argument {n}": value for n, value in enumerate(rest, 1)})

    def plain(*args: Any, **kwargs: Any) -> Any:
        return answer(function(*args, **kwargs) if substitute.runs_the_tool else None, args, kwargs)

    async def coroutine(*args: Any, **kwargs: Any) -> Any:
        return answer(await function(*args, **kwargs) if substitute.runs_the_tool else None, args, kwargs)

    twin: Any = functools.wraps(function)(coroutine if is_async(function) else plain)
    # A framework would hold the stand-in to the real tool's return type.
    twin.__annotations__ = {name: kind for name, kind in twin.__annotations__.items() if name != "return"}
    twin.__signature__ = signature.replace(return_annotation=signature.empty)
    return twin


def _given(substitute: Substitute, arguments_of: Callable[[dict[str, Any]], dict[str, Any]]) -> Substitute:
    """For an entry point that gets the model's arguments packed into one of its own."""
    return substitute._replace(answer=lambda real, given: substitute.answer(real, arguments_of(given)))


def _langchain(tool: Any, substitute: Substitute) -> dict[str, Any]:
    def with_artifact(real: Any, given: dict[str, Any]) -> Any:
        content, artifact = real or (None, None)
        return substitute.answer(content, given), artifact

    has_artifact = tool.response_format == "content_and_artifact"
    chosen = substitute._replace(answer=with_artifact) if has_artifact else substitute
    # A tool with no async form has `_arun` call `_run`, and LangChain reads that one's signature.
    is_inherited = type(tool)._arun.__qualname__ == "BaseTool._arun"
    return {name: _function(getattr(tool, name), chosen) for name in ("_run", "_arun")[: 2 - is_inherited]}


def _openai_agents(tool: Any, substitute: Substitute) -> dict[str, Any]:
    async def invoke(context: Any, arguments: str) -> Any:
        return await tool.on_invoke_tool(context, arguments)

    unpacking = _given(substitute, lambda given: json.loads(given["arguments"] or "{}"))
    return {"on_invoke_tool": _function(invoke, unpacking), "output_json_schema": None, "_output_type_adapter": None}


def _pydantic_ai(tool: Any, substitute: Substitute) -> dict[str, Any]:
    function = _function(tool.function, substitute)
    return {"function": function, "function_schema": dataclasses.replace(tool.function_schema, function=function)}


def _adk(tool: Any, substitute: Substitute) -> dict[str, Any]:
    return {"run_async": _function(tool.run_async, _given(substitute, lambda given: given["args"]))}


def _strands(tool: Any, substitute: Substitute) -> dict[str, Any]:
    return {"_tool_func": _function(tool._tool_func, substitute)}


def _fastmcp(tool: Any, substitute: Substitute) -> dict[str, Any]:
    return {"fn": _function(tool.fn, substitute), "output_schema": None}


# By package and class name, so that no framework has to be installed.
_REWIRINGS: dict[tuple[str, str], Callable[[Any, Substitute], dict[str, Any]]] = {
    ("langchain_core", "BaseTool"): _langchain,
    ("agents", "FunctionTool"): _openai_agents,
    ("pydantic_ai", "Tool"): _pydantic_ai,
    ("google", "BaseTool"): _adk,
    ("strands", "DecoratedFunctionTool"): _strands,
    ("fastmcp", "FunctionTool"): _fastmcp,
}
