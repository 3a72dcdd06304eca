"""`groundtrace eval`: run an agent over an eval set, and gate on its hallucination score."""

import sys
from contextlib import ExitStack, redirect_stdout
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from groundtrace.cli.console import TROUBLE, Colour, ColourOption, complain, stdout_style

if TYPE_CHECKING:
    from groundtrace.evals import EvalSet, InferenceResult, LocalEvalService


class Gate(StrEnum):
    EACH = "each"
    MEAN = "mean"


def command(
    eval_set: Annotated[
        Path, typer.Argument(metavar="SET", help="ADK's .evalset.json or .test.json, a folder of them, or JSON Lines.")
    ],
    agent: Annotated[
        str | None, typer.Option(metavar="MODULE:FUNCTION", help="The function, or the ADK agent, to run.")
    ] = None,
    results: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Score these recorded runs, instead of running an agent.")
    ] = None,
    judge: Annotated[str | None, typer.Option(metavar="local|MODEL", help="Without one, rules alone decide.")] = None,
    judge_url: Annotated[str | None, typer.Option(metavar="URL", help="The judge's OpenAI-compatible server.")] = None,
    threshold: Annotated[float, typer.Option(min=0, max=1, help="The lowest score that passes.")] = 0.8,
    gate: Annotated[Gate, typer.Option(help="Hold each case to the threshold, or only their mean.")] = Gate.EACH,
    max_unevaluated: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Fail if the scores leave more claims than this unevaluated.")
    ] = None,
    json_file: Annotated[Path | None, typer.Option("--json", metavar="FILE", help="Write every result here.")] = None,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Write JUnit XML here.")] = None,
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Keep the agent's runs here, for --results, check and audit.")
    ] = None,
    runs: Annotated[int, typer.Option(min=1, help="How many times to run each case.")] = 1,
    concurrency: Annotated[int, typer.Option(min=1, help="How many cases the agent is given at once.")] = 1,
    timeout: Annotated[float | None, typer.Option(metavar="SECONDS", help="The longest that a turn may take.")] = None,
    config: Annotated[Path | None, typer.Option(metavar="FILE", help="The settings file.")] = None,
    colour: ColourOption = Colour.AUTO,
) -> None:
    """Run an agent over an eval set and score its replies. Exits 1 if a case fails or cannot be evaluated."""
    from groundtrace.evals import HallucinationEvaluator, LocalEvalService, load_eval_set, load_inference
    from groundtrace.evals.summary import summarise
    from groundtrace.evals.writing import as_json, as_junit, as_text
    from groundtrace.judges import load_judge

    if bool(agent) == bool(results):
        raise typer.BadParameter("give --agent MODULE:FUNCTION to run an agent, or --results FILE to score its runs")
    if results and (save or runs > 1 or concurrency > 1 or timeout):
        raise typer.BadParameter("--save, --runs, --concurrency and --timeout are for running an agent, not --results")
    if judge_url and not judge:
        raise typer.BadParameter("--judge-url needs --judge MODEL, the model's name at that endpoint")
    cases = load_eval_set(eval_set)
    _prepare(
        [path for path in (json_file, junit, save) if path], [path for path in (eval_set, results, config) if path]
    )
    service = LocalEvalService(concurrency=concurrency, timeout=timeout, runs=runs)
    evaluator = HallucinationEvaluator(
        load_judge(judge, url=judge_url) if judge else None, threshold=threshold, settings=config
    )
    unreadable: list[object] = [case.problem for case in cases.cases if case.problem]
    if results:
        inference = load_inference(results, cases, on_error=unreadable.append)
    else:
        inference = _run_agent(service, str(agent), cases, runs, save)
    with _Progress("scoring", max(len(inference), len(cases.cases))) as progress:
        scored = service.evaluate(cases, inference, [evaluator], on_result=progress.advance)
    summaries = [summarise(scored, evaluator, gate.value, max_unevaluated)]
    for path, write in ((json_file, as_json), (junit, as_junit)):
        if path:
            path.write_text(write(cases.id, scored, summaries), "utf-8")
    print(as_text(scored, summaries, stdout_style(colour)), flush=True)
    for problem in unreadable:
        complain(problem)
    raise typer.Exit(TROUBLE if unreadable else 1 if summaries[0].gate_failure else 0)


def _prepare(outputs: list[Path], inputs: list[Path]) -> None:
    """A bad path is found before the agent has run up a bill."""
    taken = {path.resolve() for path in inputs}
    for path in outputs:
        if path.resolve() in taken:
            raise typer.BadParameter(f"{path} is named twice, and would be overwritten; give each file its own name")
        taken.add(path.resolve())
        path.parent.mkdir(parents=True, exist_ok=True)
        existed = path.exists()
        path.open("a").close()
        if not existed:
            path.unlink()


def _run_agent(
    service: "LocalEvalService", spec: str, cases: "EvalSet", runs: int, save: Path | None
) -> "list[InferenceResult]":
    from groundtrace.evals.agents import as_agent, import_agent
    from groundtrace.evals.recordings import run_line

    with ExitStack() as stack:
        # What the agent prints is not our result.
        stack.enter_context(redirect_stdout(sys.stderr))
        agent = import_agent(spec)
        as_agent(agent)
        file = stack.enter_context(save.open("w", encoding="utf-8")) if save else None
        progress = stack.enter_context(_Progress("running the agent", len(cases.cases) * runs))

        def keep(result: "InferenceResult") -> None:
            if file:
                print(run_line(result), end="", file=file, flush=True)
            progress.advance(result)

        return service.perform_inference(agent, cases, on_result=keep)


class _Progress:
    def __init__(self, step: str, total: int) -> None:
        from rich.console import Console
        from rich.progress import Progress

        self._bar = Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty())
        self._task = self._bar.add_task(step, total=total)

    def __enter__(self) -> "_Progress":
        self._bar.start()
        return self

    def __exit__(self, *exception: object) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def advance(self, result: object) -> None:
        self._bar.advance(self._task)
