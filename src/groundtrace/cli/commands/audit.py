"""`groundtrace audit`: draw blind sheets, and score the checkers against the labels on them."""

from collections.abc import Callable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from groundtrace.cli.console import TROUBLE, Colour, ColourOption, complain, stdout_style, tell

if TYPE_CHECKING:
    from groundtrace.audit.feedback import FeedbackScore
    from groundtrace.audit.key import Key
    from groundtrace.audit.scoring import Agreement, SampleScore
    from groundtrace.conversation import Conversation
    from groundtrace.findings import Report
    from groundtrace.reporting.terminal import Style
    from groundtrace.support.intervals import Interval

SCORE_SCHEMA = 1
DISAGREEMENTS_SHOWN = 10
NO_FIGURE = "n/a"

command = typer.Typer(help="Check the checkers against people's blind labels.", no_args_is_help=True)


class Output(StrEnum):
    TEXT = "text"
    JSON = "json"


@command.command()
def sample(
    logs: Annotated[list[str], typer.Argument(help="Files, folders or -, in any format that `check` reads.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the sheets.")] = Path("audit"),
    size: Annotated[int, typer.Option("--size", "-n", min=1, help="How many messages to draw.")] = 150,
    seed: Annotated[int, typer.Option(help="The same logs and seed give the same sample.")] = 0,
    results: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Audit this output of `check --output jsonl`, instead of checking again."),
    ] = None,
    judge: Annotated[str | None, typer.Option(metavar="local|MODEL", help="Check with this judge too.")] = None,
    judge_url: Annotated[str | None, typer.Option(metavar="URL", help="The judge's OpenAI-compatible server.")] = None,
    model: Annotated[str | None, typer.Option(help="The agent's model, where the logs do not name it.")] = None,
    format: Annotated[str | None, typer.Option(help="The logs' format, instead of detecting it.")] = None,
    config: Annotated[Path | None, typer.Option(metavar="FILE", help="The settings file.")] = None,
    semicolons: Annotated[
        bool, typer.Option("--semicolons", help="Separate cells with semicolons, as Excel expects in much of Europe.")
    ] = False,
) -> None:
    """Draw a seeded, stratified sample of messages as blind sheets for two labellers."""
    from msgspec.structs import replace

    from groundtrace.audit.logs import SavedReports, read_logs
    from groundtrace.audit.sampling import Sampler
    from groundtrace.audit.sheets import SHEETS, require_unused, write_audit
    from groundtrace.checker import Checker
    from groundtrace.cli.progress import ProgressBar
    from groundtrace.errors import InputError
    from groundtrace.judges import load_judge
    from groundtrace.reporting.results import read_results

    if judge_url and not judge:
        raise typer.BadParameter("it needs --judge to name the model", param_hint="--judge-url")
    if results and judge:
        raise typer.BadParameter(
            "the results already hold their judge's findings; leave out --judge", param_hint="--results"
        )
    require_unused(out)
    report_on: Callable[[Conversation], Report]
    if results:
        report_on = SavedReports(read_results([str(results)]), str(results)).report_on
    else:
        report_on = Checker(config, judge=load_judge(judge, url=judge_url) if judge else None).check
    sampler, progress = Sampler(size, seed), ProgressBar(None, None)
    checked = flagged = unreadable = 0
    for entry in read_logs(logs, format):
        try:
            if isinstance(entry, InputError):
                raise entry
            conversation, scores = entry
            conversation = replace(conversation, model=conversation.model or model)
            report = report_on(conversation)
        except InputError as error:
            progress.hide()
            complain(error)
            unreadable += 1
            continue
        sampler.add(conversation, report, scores)
        checked, flagged = checked + 1, flagged + (report.verdict == "flagged")
        progress.update(0, checked, flagged)
    progress.hide()
    drawn = sampler.draw()
    write_audit(drawn, out, ";" if semicolons else ",")
    print(*_strata(drawn.key, stdout_style(Colour.AUTO)), sep="\n")
    tell(
        f"\nWrote {out}. Give {SHEETS[0]} to one labeller and {SHEETS[1]} to another, with instructions.txt and "
        f"transcripts/.\nKeep key.json from them. When the sheets are back: groundtrace audit score {out}"
    )
    raise typer.Exit(TROUBLE if unreadable else 0)


@command.command()
def score(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            help="The folder that `audit sample` wrote, the server's database, or labels exported from it.  "
            "[default: audit]",
            show_default=False,
        ),
    ] = None,
    output: Annotated[Output, typer.Option(help="json also lists every false alarm and miss.")] = Output.TEXT,
    colour: ColourOption = Colour.AUTO,
) -> None:
    """Give the labellers' agreement, each checker's precision and recall, and the corrected fault rate."""
    import json

    from msgspec import to_builtins

    from groundtrace.audit.feedback import read_labels, score_feedback
    from groundtrace.audit.key import KEY_FILE
    from groundtrace.audit.scoring import score_folder
    from groundtrace.audit.sheets import is_part_of_an_audit
    from groundtrace.errors import InputError

    paths = paths or [Path("audit")]
    for path in paths:
        if not path.exists():
            raise InputError("no such file or folder; give the folder that `audit sample` wrote", str(path))
        if path.suffix.lower() in (".csv", ".xlsx", ".ods") and not is_part_of_an_audit(path):
            raise InputError(
                f"save it as sheet-a.csv or sheet-b.csv beside {KEY_FILE}, and give that folder", str(path)
            )
    folders = {(path if path.is_dir() else path.parent) for path in paths if path.is_dir() or is_part_of_an_audit(path)}
    if len(folders) > 1:
        raise typer.BadParameter("each sample has its own weights, so score one folder at a time")
    labels = [
        label for path in paths if not (path.is_dir() or is_part_of_an_audit(path)) for label in read_labels(path)
    ]
    audit = score_folder(folders.pop()) if folders else None
    feedback = score_feedback(labels) if labels else None
    if output is Output.JSON:
        print(json.dumps(to_builtins({"schema": SCORE_SCHEMA, "sample": audit, "feedback": feedback}), indent=2))
        return
    style = stdout_style(colour)
    parts = [*(_sample_parts(audit, style) if audit else ()), *(_feedback_parts(feedback, style) if feedback else ())]
    print("\n\n".join("\n".join(part) for part in parts if part))


def _strata(key: "Key", style: "Style") -> list[str]:
    from groundtrace.reporting.terminal import counted, table

    rows = []
    for name in sorted({item.stratum for item in key.items}):
        items = [item for item in key.items if item.stratum == name]
        models = {item.marks.model for item in items}
        rows.append([name, f"{sum(item.weight for item in items):,.0f}", f"{len(items):,}", f"{len(models):,}"])
    closing = f"Drew {len(key.items):,} of {counted(key.messages, 'assistant message')}, with seed {key.seed}."
    return [*table(("stratum", "messages", "drawn", "models drawn"), rows, style), closing]


def _percent(interval: "Interval | None") -> str:
    return interval.as_percent() if interval else NO_FIGURE


def _kappa(interval: "Interval | None") -> str:
    return f"kappa {interval.as_decimal()}" if interval else "kappa is undefined, for every label is the same"


def _listed(lines: list[str]) -> list[str]:
    from groundtrace.reporting.terminal import printable

    more = [f"and {len(lines) - DISAGREEMENTS_SHOWN:,} more"] if len(lines) > DISAGREEMENTS_SHOWN else []
    return [f"  {printable(line)}" for line in (*lines[:DISAGREEMENTS_SHOWN], *more)]


def _agreement(agreement: "Agreement", sheets: tuple[str, ...]) -> list[str]:
    from groundtrace.reporting.terminal import counted, printable

    if not agreement.labelled_twice:
        return []
    lines = [f"The labellers agree on {agreement.agreed:,} of {agreement.labelled_twice:,}: {_kappa(agreement.kappa)}."]
    if agreement.settled:
        lines.append(f"{counted(agreement.settled, 'disagreement')} settled.")
    if agreement.to_settle:
        lines.append(
            printable(f"{counted(len(agreement.to_settle), 'disagreement')} to settle, in {', '.join(sheets)}:")
        )
        lines += _listed([f"{each.item}  {each.first} / {each.second}" for each in agreement.to_settle])
    return lines


def _sample_parts(audit: "SampleScore", style: "Style") -> Iterator[list[str]]:
    from groundtrace.reporting.terminal import counted, printable, table
    from groundtrace.support.intervals import percent

    drawn = f"{counted(audit.sampled, 'item')} drawn from {counted(audit.messages, 'message')}"
    yield [f"{drawn}; {audit.labelled:,} labelled. Intervals are 95%.", *_agreement(audit.agreement, audit.settle_in)]
    rows = [
        [each.checker, f"{each.flagged:,}", f"{each.labelled:,}", _percent(each.precision), _percent(each.recall)]
        for each in audit.checkers
    ]
    yield table(("checker", "flagged", "labelled", "precision", "recall"), rows, style)
    if audit.faulty_among_lowered:
        yield [f"Of the messages whose warnings a judge lowered, {_percent(audit.faulty_among_lowered)} are faulty."]
    for checker in dict.fromkeys(rate.checker for rate in audit.rates):
        rows = [
            [r.model or "all", f"{r.messages:,}", f"{r.labelled:,}", percent(r.automatic), _percent(r.audited)]
            for r in audit.rates
            if r.checker == checker
        ]
        yield table(
            ("agent model", "messages", "labelled", f"flagged by {checker}", "corrected fault rate"), rows, style
        )
    yield [f"{style.paint('warning', 'warning')}: {printable(warning)}" for warning in audit.warnings]


def _feedback_parts(feedback: "FeedbackScore", style: "Style") -> Iterator[list[str]]:
    from groundtrace.reporting.terminal import counted, table

    lines = [f"{counted(feedback.answered, 'finding')} answered on the server's pages. Intervals are 95%."]
    if feedback.answered_twice:
        lines.append(f"{feedback.answered_twice:,} answered by two people: {_kappa(feedback.kappa)}.")
    if feedback.to_settle:
        lines.append(f"{counted(len(feedback.to_settle), 'disagreement')} to settle:")
        lines += _listed([f"{each.conversation} › message {each.message}  {each.rule}" for each in feedback.to_settle])
    yield lines
    rows = [[each.checker, f"{each.answered:,}", _percent(each.precision)] for each in feedback.checkers]
    yield table(("checker", "answered", "precision"), rows, style)
    yield [
        "These answers are neither blind nor a random sample, and they cover no unflagged message.",
        "For recall and the fault rate, use `groundtrace audit sample`.",
    ]
