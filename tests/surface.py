"""Describes what programs may rely on. `released_surface.json` is what this printed for the first release."""

import importlib
import inspect
import json
import re
import sys
from unittest.mock import MagicMock, patch

import typer

EXPORTING = ["groundtrace", "groundtrace.evals", "groundtrace.judges", "groundtrace.testing"]
RETURNED = {
    "groundtrace.findings": ["Source", "Support", "Unchecked"],
    "groundtrace.conversation": ["Conversation", "Message", "Origin", "ToolCall", "ToolDefinition"],
}
ADAPTERS = {
    "groundtrace.integrations.adk": ["GroundingPlugin"],
    "groundtrace.integrations.fastmcp": ["GuardMiddleware"],
    "groundtrace.integrations.langchain": ["GroundingMiddleware", "grounded"],
    "groundtrace.integrations.openai_agents": ["GroundedModel"],
    "groundtrace.integrations.pydantic_ai": ["Grounding"],
    "groundtrace.integrations.strands": ["GroundingPlugin"],
}
# The manual calls the rest of a turn internal, and only the checker makes one.
OF_A_TURN = ("index", "message", "history", "call", "model")
_CHOICES = re.compile(r"[\[<]([a-z-]+(?:\|[a-z-]+)+)[\]>]")


def names(module_name, wanted=None):
    """Each name and member, with its parameters if it can be called."""
    module, found = importlib.import_module(module_name), {}
    for name in wanted or module.__all__:
        value = getattr(module, name)
        found[name] = None if name == "Turn" else parameters(value)
        if inspect.isclass(value):
            members = {member: inspect.getattr_static(value, member, None) for member in _members(value)}
            found |= {
                f"{name}.{member}": parameters(getattr(value, member)) if _is_method(held) else None
                for member, held in members.items()
                if name != "Turn" or member in OF_A_TURN
            }
    return found


def _members(kind):
    ours = [base for base in kind.__mro__ if base.__module__.startswith("groundtrace")]
    every = {name for base in ours for name in (*vars(base), *vars(base).get("__annotations__", ()))}
    return sorted(name for name in every if not name.startswith("_"))


def _is_method(value):
    return inspect.isfunction(value) or isinstance(value, classmethod | staticmethod)


def parameters(value):
    """As one string: `name`, `name=default`, `*name` and `**name`, with `*` before those that need their keyword."""
    if not (inspect.isroutine(value) or inspect.isclass(value)):
        return None
    try:
        signature = inspect.signature(value)
    except ValueError:
        return None
    written = []
    for one in signature.parameters.values():
        if one.kind is one.KEYWORD_ONLY and not any(part.startswith("*") for part in written):
            written.append("*")
        stars = {one.VAR_POSITIONAL: "*", one.VAR_KEYWORD: "**"}.get(one.kind, "")
        is_plain = isinstance(one.default, int | float | None) or str(one.default).isidentifier()
        written.append(stars + one.name + ("" if one.default is one.empty else f"={one.default if is_plain else '…'}"))
    return " ".join(written)


def commands(command=None, path="groundtrace"):
    """Each command's flags and arguments. A choice is `flag=value`, and what must be given ends in `!`."""
    from groundtrace.cli import build_app

    command = command or typer.main.get_command(build_app())
    words, arguments = [], 0
    for parameter in command.params:
        arguments += (is_argument := parameter.param_type_name == "argument")
        flags = [f"argument{arguments}"] if is_argument else [*parameter.opts, *parameter.secondary_opts]
        words += [*flags, *([f"{flags[0]}!"] if parameter.required else [])]
        help_line, _ = parameter.get_help_record(typer.Context(command)) or ("", "")
        words += [f"{flags[0]}={choice}" for listed in _CHOICES.findall(help_line) for choice in listed.split("|")]
    found = {path: " ".join(words)}
    for name, inner in getattr(command, "commands", {}).items():
        found |= commands(inner, f"{path} {name}")
    return found


def routes():
    """Each route's parameters, marked as a command's are."""
    from fastapi import APIRouter

    from groundtrace.server.web.app import create_app

    def add_described(router, *arguments, add=APIRouter.add_api_route, **options):
        router.include_in_schema = True
        return add(router, *arguments, **options | {"include_in_schema": True})

    # The pages are left out of the API's description, but links to them must last too.
    with patch.object(APIRouter, "add_api_route", add_described):
        paths = create_app(MagicMock(), MagicMock()).openapi()["paths"]
    return {
        f"{method.upper()} {path}": " ".join(
            word
            for one in route.get("parameters", ())
            for word in [one["name"], *[f"{one['name']}!"] * one["required"]]
        )
        for path, methods in paths.items()
        for method, route in methods.items()
    }


if __name__ == "__main__":
    modules = dict.fromkeys(EXPORTING) | RETURNED | ADAPTERS
    library = {module: names(module, wanted) for module, wanted in modules.items()}
    json.dump(
        {"library": library, "commands": commands(), "routes": routes()}, sys.stdout, indent=1, ensure_ascii=False
    )
    print()
