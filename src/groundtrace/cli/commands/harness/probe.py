"""`groundtrace harness probe`."""

import os
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from groundtrace.cli.commands.harness.shared import ERRORS_SHOWN, Output, OutputOption, progress
from groundtrace.cli.console import TROUBLE, Colour, ColourOption, complain, stdout_style, tell

if TYPE_CHECKING:
    from groundtrace.harness.probe.run import Cost

INTERRUPTED = 130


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
            with progress("probing", logged=True) as update:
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
