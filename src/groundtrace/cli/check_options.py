"""The options of `groundtrace check`, and which of them go together."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import typer

from groundtrace.cli.console import Colour


class Output(StrEnum):
    TEXT = "text"
    JSONL = "jsonl"
    HTML = "html"
    SARIF = "sarif"
    JUNIT = "junit"


class FailOn(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    UNCHECKED = "unchecked"
    NEVER = "never"


@dataclass(frozen=True)
class CheckOptions:
    paths: list[str]
    output: Output
    explain: bool
    fail_on: FailOn
    baseline: Path | None
    write_baseline: Path | None
    context: list[Path] | None
    config: Path | None
    format: str | None
    model: str | None
    dimension: list[str] | None
    judge: str | None
    judge_url: str | None
    judge_max_calls: int | None
    no_judge_cache: bool
    jobs: int | None
    cluster: str | None
    out: Path | None
    progress: bool | None
    colour: Colour

    def __post_init__(self) -> None:
        if self.jobs and self.cluster is not None:
            raise typer.BadParameter("--jobs starts local processes and --cluster uses others; give one of them")
        if self.baseline and self.write_baseline:
            raise typer.BadParameter("--write-baseline records every finding, so leave out --baseline")
        if self.out and self.output is Output.HTML:
            raise typer.BadParameter("--out keeps no conversations, and --output html shows them; give one of them")
        if self.judge_url and not self.judge:
            raise typer.BadParameter("--judge-url needs --judge MODEL, the model's name at that endpoint")
        if not self.judge and (self.judge_max_calls is not None or self.no_judge_cache):
            raise typer.BadParameter("--judge-max-calls and --no-judge-cache need --judge MODEL")
        if self.judge_max_calls is not None and ((self.jobs or 1) > 1 or self.cluster is not None):
            raise typer.BadParameter("--judge-max-calls is counted in one process, so leave out --jobs and --cluster")
