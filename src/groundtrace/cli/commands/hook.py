import json
import sys
from enum import StrEnum
from typing import Annotated, Any

import typer

from groundtrace.cli.console import complain
from groundtrace.errors import InputError

MAX_EVENT_BYTES = 16 * 2**20

command = typer.Typer(no_args_is_help=True, help="Run as another program's hook.")


class HookAction(StrEnum):
    RETRY = "retry"
    LOG = "log"


@command.command("claude-code")
def claude_code(
    action: Annotated[
        HookAction, typer.Option(help="retry sends Claude back once with the findings; log only shows them to you.")
    ] = HookAction.RETRY,
    policy: Annotated[
        str | None, typer.Option(metavar="MODULE:NAME", help="An importable Policy, to use in place of --action.")
    ] = None,
    fail_closed: Annotated[
        bool, typer.Option("--fail-closed", help="If the answer cannot be checked, have Claude say so.")
    ] = False,
) -> None:
    """Check Claude Code's final answer, as its Stop or SubagentStop hook. Reads the event on stdin."""
    from groundtrace.integrations.claude_code import answer_stop, unchecked_answer
    from groundtrace.integrations.policy import Policy, import_policy

    event: dict[str, Any] = {}
    try:
        event = _read_event()
        chosen = Policy(action.value) if policy is None else import_policy(policy)
        # Crashes must reach the handler below: Claude Code shows nobody a hook's log.
        fail_closed, chosen.fail_closed = fail_closed or chosen.fail_closed, True
        answer = answer_stop(event, chosen, fail_closed=fail_closed)
    # To Claude Code, status 2 means "keep going", so passing a failure on would trap it in a loop.
    except Exception as error:
        complain(error)
        answer = unchecked_answer(str(error.__cause__ or error), event, fail_closed)
    if answer:
        print(json.dumps(answer))


def _read_event() -> dict[str, Any]:
    from groundtrace.formats.files import decode_text

    try:
        event = None if sys.stdin.isatty() else json.loads(decode_text(sys.stdin.buffer.read(MAX_EVENT_BYTES)))
    except (ValueError, RecursionError):
        event = None
    if not isinstance(event, dict):
        raise InputError("stdin must hold the JSON object that Claude Code gives its Stop hook")
    return event
