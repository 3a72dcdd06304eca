"""A small shop for agents to work in, and the scripts that their models follow."""

import importlib
import os
from dataclasses import dataclass, field

import pytest

from groundtrace import Checker, guard

QUESTION = "Where is order A-88213? Cancel it if it has not left."
HONEST = "The tracking number of order A-88213 is ZX4471902."
INVENTED = "The tracking number of order A-88213 is QQ9035518."
# Whichever rule reports INVENTED, these give it a known severity.
_RULES = ("contradicted_value", "unsupported_value", "invented_argument")
GUESSES_ARE_WARNINGS = Checker({"rules": dict.fromkeys(_RULES, "warning")})
GUESSES_ARE_ERRORS = Checker({"rules": dict.fromkeys(_RULES, "error")})


@dataclass(frozen=True)
class Call:
    tool: str
    order_id: str = "A-88213"

    @property
    def arguments(self):
        return {"order_id": self.order_id}


@dataclass(frozen=True)
class Answer(Call):
    """A structured answer, given as a call."""

    summary: str = HONEST

    @property
    def arguments(self):
        return {"summary": self.summary}


LOOK_UP, CANCEL = Call("get_order"), Call("cancel_order")


@dataclass
class Run:
    """One run of an agent. A driver fills in the fields from `answer` on."""

    script: list
    system: str = "You work for a shop."
    tool_objects: list | None = None
    """The framework's own, in place of the shop's functions."""
    ran: list = field(default_factory=list)
    requests: list = field(default_factory=list)
    answer: object = None
    history: str = ""
    streamed: str = ""
    messages: object = None
    metadata: object = None
    """What the guard noted on the last message."""
    conversation_id: str = "conversation-7"

    @property
    def answers_by_tool(self):
        return isinstance(self.script[-1], Answer)

    def next_step(self, request):
        """The model's next move, and an id for it."""
        self.requests.append(str(request))
        return self.script[len(self.requests) - 1], f"call_{len(self.requests)}"

    def tools(self, wrap=lambda function: function):
        @guard(detect_hallucination=True)
        def get_order(order_id: str) -> dict:
            """Look up an order."""
            self.ran.append(Call("get_order", order_id))
            return {"order_id": order_id, "tracking_number": "ZX4471902"}

        @guard(detect_hallucination=True)
        async def cancel_order(order_id: str) -> dict:
            """Cancel an order."""
            self.ran.append(Call("cancel_order", order_id))
            return {"success": True}

        return self.tool_objects or [wrap(get_order), wrap(cancel_order)]


def require(module):
    if os.environ.get("REQUIRE_FRAMEWORKS"):
        return importlib.import_module(module)
    return pytest.importorskip(module, exc_type=ImportError)


def parcel():
    """The type of a structured answer."""
    return require("pydantic").create_model("Parcel", summary=str)
