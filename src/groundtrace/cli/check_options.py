"""The options of `groundtrace check`, and which of them go together."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import typer

from groundtrace.cli.console import Colour
from groundtrace.cli.judge_options import Scope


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
    judge_scope: Scope
    judge_sample: float
    judge_context_tokens: int | None
    judge_dry_run: bool
    judge_replies: list[Path] | None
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
        for_an_llm = self.judge_replies or self.judge_dry_run or self.judge_context_tokens
        selects = self.judge_scope is not Scope.ALL or self.judge_sample < 1
        if not self.judge and (self.judge_max_calls is not None or self.no_judge_cache or for_an_llm or selects):
            raise typer.BadParameter("the --judge-… options and --no-judge-cache need --judge MODEL")
        if for_an_llm and str(self.judge).partition(":")[0] == "local":
            raise typer.BadParameter("--judge-replies, --judge-dry-run and --judge-context-tokens are for an LLM judge")
        if self.judge_replies and (self.judge_url or self.judge_dry_run or self.judge_max_calls is not None):
            raise typer.BadParameter(
                "--judge-replies makes no calls, so leave out --judge-url, --judge-dry-run and --judge-max-calls"
            )
        if self.judge_max_calls is not None and ((self.jobs or 1) > 1 or self.cluster is not None):
            raise typer.BadParameter("--judge-max-calls is counted in one process, so leave out --jobs and --cluster")
