import json
from typing import Annotated

import typer


def command(paths: list[str], output: Annotated[str, typer.Option()] = "jsonl") -> None:
    """Check conversations."""
    from groundtrace.checker import Checker
    from groundtrace.errors import InputError
    from groundtrace.formats import read_paths

    checker, flagged = Checker(), False
    for conversation in read_paths(paths):
        if isinstance(conversation, InputError):
            raise conversation
        report = checker.check(conversation)
        flagged |= report.verdict == "flagged"
        print(json.dumps(report.to_dict()))
    raise typer.Exit(int(flagged))
