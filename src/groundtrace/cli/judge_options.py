"""The options that decide what a judge is asked, which `check` and `judge export` share."""

from enum import StrEnum
from typing import Annotated

import typer


class Scope(StrEnum):
    ALL = "all"
    FLAGGED = "flagged"


ScopeOption = Annotated[Scope, typer.Option(help="Judge every conversation, or only those that the rules flag.")]
SampleOption = Annotated[
    float, typer.Option(min=0, max=1, metavar="FRACTION", help="Judge only this share of them, chosen by their ids.")
]
ContextTokensOption = Annotated[
    int | None, typer.Option(min=2500, metavar="N", help="The size of the judge's context. Default: 100000.")
]
