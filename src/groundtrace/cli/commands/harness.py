"""`groundtrace harness`."""

import os
import shlex
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from groundtrace.cli.check_options import FailOn
from groundtrace.cli.console import TROUBLE, Colour, ColourOption, complain, stdout_style, tell

if TYPE_CHECKING:
    from groundtrace.harness.probe.run import Cost

command = typer.Typer(no_args_is_help=True, help="Find the risk in prompts, keys and models before the traffic does.")

INTERRUPTED = 130
ERRORS_SHOWN = 10


class Output(StrEnum):
    TEXT = "text"
    JSONL = "jsonl"


OutputOption = Annotated[Output, typer.Option(help="The form of the results on stdout.")]
FailOnOption = Annotated[FailOn, typer.Option(help="The least that gives exit status 1. Findings are warnings.")]


@command.command()
def analyze(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Files, folders, or - for standard input.")],
    output: OutputOption = Output.TEXT,
    fail_on: FailOnOption = FailOn.WARNING,
    colour: ColourOption = Colour.AUTO,
) -> None:
    """Lint prompts for wording that raises fabrication.

    Reads text, Markdown, Jinja, YAML, JSON, Python source and the system messages of transcripts.
    A comment `groundtrace: ignore[RULE]` silences a finding. Exit status: 0 passed; 1 failed; 2 unreadable input.
    """
    from groundtrace.harness.lint import report
    from groundtrace.harness.lint.files import lint_paths

    style, results = stdout_style(colour), []
    for result in lint_paths(paths):
        results.append(result)
        for error in result.errors:
            complain(error)
        for finding in result.findings:
            sys.stdout.write(report.as_line(finding) if output is Output.JSONL else report.as_text(finding, style))
    (tell if output is Output.JSONL else print)(report.summary(results))
    found = any(result.findings or (result.foreign and fail_on is FailOn.UNCHECKED) for result in results)
    raise _exit(any(result.errors for result in results), found, fail_on)


@command.command()
def keys(
    file: Annotated[str, typer.Argument(metavar="FILE", help="CSV, JSON or JSON Lines, or - for standard input.")],
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A column or JSON field. May be repeated. Default: all that look like keys."),
    ] = None,
    max_edits: Annotated[
        int | None,
        typer.Option(min=1, max=3, metavar="N", help="How near is near. Default: as for `check`, by the key's length."),
    ] = None,
    show: Annotated[int, typer.Option(min=0, metavar="N", help="How many pairs the text shows.")] = 20,
    output: OutputOption = Output.TEXT,
    fail_on: FailOnOption = FailOn.WARNING,
    colour: ColourOption = Colour.AUTO,
) -> None:
    """Report which keys in a data file have near-duplicates."""
    from groundtrace.harness.keys import report
    from groundtrace.harness.keys.columns import read_keys

    columns, problems = read_keys(file, column or ())
    for problem in problems[:ERRORS_SHOWN]:
        complain(problem)
    if len(problems) > ERRORS_SHOWN:
        complain(f"{len(problems) - ERRORS_SHOWN:,} more rows could not be read")
    found = False
    for number, (name, values) in enumerate(columns.items()):
        with _progress(name, logged=False) as update:
            examined = report.examine(file, name, values, max_edits, update)
        found = found or bool(examined.pairs)
        if output is Output.JSONL:
            sys.stdout.writelines(report.as_lines(examined))
        else:
            sys.stdout.write("\n" * bool(number) + report.as_text(examined, show, stdout_style(colour)))
    raise _exit(bool(problems), found, fail_on)


@command.command()
def probe(
    model: Annotated[str, typer.Option(metavar="NAME", help="As for a judge: gemini-2.5-pro, anthropic/NAME, ...")],
    url: Annotated[str | None, typer.Option("--url", metavar="URL", help="An OpenAI-compatible endpoint.")] = None,
    depths: Annotated[str, typer.Option(metavar="N,...", help="Tokens from record to question.")] = "1000,4000,16000",
    lookalikes: Annotated[str, typer.Option(metavar="N,...", help="Look-alikes in a list.")] = "0,1,4",
    distances: Annotated[str, typer.Option(metavar="N,...", help="Edits between a look-alike and the key.")] = "1,2",
    prompts: Annotated[str, typer.Option(metavar="NAME,...", help="What is added.")] = "none,forcing,permission",
    trials: Annotated[int, typer.Option(metavar="N", help="Repeats of each combination.")] = 4,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed asks the same questions.")] = 0,
    max_tokens: Annotated[int, typer.Option(min=1, metavar="N", help="Of a reply, reasoning included.")] = 1024,
    concurrency: Annotated[int, typer.Option(min=1, max=256, metavar="N", help="Calls in flight.")] = 4,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="For one call.")] = 300,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Default: under .groundtrace/probes, where `check` looks.")
    ] = None,
    config: Annotated[Path | None, typer.Option(metavar="FILE", help="Settings; their folder is the root.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the cost, and stop.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="On a terminal, start without asking.")] = False,
    output: OutputOption = Output.TEXT,
    colour: ColourOption = Colour.AUTO,
) -> None:
    """Measure a model's recall and fabrication on seeded look-ups, and write its recall profile.

    Run it again to resume. Exit status: 0 finished; 2 bad usage, or some calls failed.
    """
    import msgspec

    from groundtrace.config import load_settings
    from groundtrace.harness.probe import report
    from groundtrace.harness.probe.design import Design
    from groundtrace.harness.probe.results import Summary
    from groundtrace.harness.probe.run import Probe, default_folder
    from groundtrace.judges import LlmModel

    factors = _numbers(depths, "--depths"), _numbers(lookalikes, "--lookalikes"), _numbers(distances, "--distances")
    design = Design(*factors, tuple(prompts.replace(",", " ").split()), trials, seed)
    folder = out or default_folder(model, load_settings(config))
    run = Probe(design, model, folder, max_tokens)
    cost = run.cost
    (print if dry_run else tell)(_in_words(cost))
    if dry_run:
        return
    if cost.calls:
        # The replies file is the cache; the client's own would lose the token counts.
        client = LlmModel(model, url=url, concurrency=concurrency, timeout=timeout, cache=False)
        if not yes and sys.stdin.isatty() and not typer.confirm("Start?", err=True):
            raise typer.Exit(TROUBLE)
        try:
            with _progress("probing", logged=True) as update:
                run.run(client, update)
        except KeyboardInterrupt:
            tell("Interrupted. The replies so far are kept, and the same command resumes.")
            # An ordinary exit would wait for the calls in flight, and their retries.
            os._exit(INTERRUPTED)
        tell(f"The server counted {client.usage.input_tokens:,} tokens in and {client.usage.output_tokens:,} out.")
    for cause, count in run.failures.most_common(ERRORS_SHOWN):
        complain(f"{count:,} × {cause}")
    summary = Summary(model, run.results())
    if all(result.reply is None for result in summary.results):
        raise typer.Exit(TROUBLE)
    written = report.write_files(summary, folder)
    if output is Output.JSONL:
        sys.stdout.writelines(msgspec.json.encode(row).decode() + "\n" for row in summary.rows)
        tell("\n".join(summary.remarks()))
    else:
        print(report.as_text(summary, stdout_style(colour)), flush=True)
    tell(f"\nWrote {', '.join(path.name for path in written)} in {folder}")
    if out and summary.profile():
        tell("For `check` to use the profile, list that folder in the setting recall.profiles.")
    tell(f"To check the scoring by eye: groundtrace audit sample {shlex.quote(str(run.replies_path))}")
    raise typer.Exit(TROUBLE if run.failures or not summary.profile() else 0)


def _exit(trouble: bool, found: bool, fail_on: FailOn) -> typer.Exit:
    return typer.Exit(TROUBLE if trouble else int(found and fail_on in (FailOn.WARNING, FailOn.UNCHECKED)))


def _numbers(listed: str, option: str) -> tuple[int, ...]:
    items = listed.lower().replace(",", " ").split()
    try:
        return tuple(int(item[:-1]) * 1000 if item.endswith("k") else int(item) for item in items)
    except ValueError:
        raise typer.BadParameter("give whole numbers separated by commas, such as 1,4", param_hint=option) from None


def _in_words(cost: "Cost") -> str:
    if not cost.calls:
        return f"Cost: none. All {cost.answered:,} replies are kept from an earlier run."
    kept = f" {cost.answered:,} more replies are kept from an earlier run." if cost.answered else ""
    return (
        f"Cost: {cost.calls:,} calls, about {cost.input_tokens:,} input tokens "
        f"and at most {cost.most_output_tokens:,} output tokens.{kept}"
    )


@contextmanager
def _progress(label: str, logged: bool) -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal; elsewhere, if `logged`, a line now and then."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    from groundtrace.cli.progress import LOG_LINE_SECONDS
    from groundtrace.reporting.terminal import keep_start

    terminal, due = sys.stderr.isatty(), time.monotonic() + LOG_LINE_SECONDS
    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = bar.add_task(escape(keep_start(label, 30)), total=None)

    def update(done: int, total: int) -> None:
        nonlocal due
        bar.update(task, completed=done, total=total)
        if logged and not terminal and time.monotonic() > due:
            due = time.monotonic() + LOG_LINE_SECONDS
            tell(f"{label}: {done / total:.0%}")

    with bar if terminal else nullcontext():
        yield update
