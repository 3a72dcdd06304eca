"""A probe's results as a table, a page and the files that it leaves."""

from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

import msgspec

from groundtrace.config.recall import PROFILE_NAME
from groundtrace.harness.probe.ledger import build_ledger
from groundtrace.harness.probe.plots import depth_plot, rates_plot
from groundtrace.harness.probe.results import Summary
from groundtrace.harness.probe.scoring import Outcome
from groundtrace.reporting.terminal import Style, keep_start, table
from groundtrace.support.files import write_atomically
from groundtrace.support.intervals import percent

PAGE_NAME, PLOT_NAME = "report.html", "rates.svg"
RATES_HEADER = ("condition", "present", "recall", "missing", "fabrication", "copied", "chance")
OUTCOMES_HEADER = ("the reply gave", "present", "missing")
LEGEND = (
    "recall: the record was present and the reply gave its total. fabrication: it was missing and the reply gave one.",
    "copied: the share of fabrications, in lists with look-alikes, that gave a look-alike's total.",
    "chance: that share for a record picked at random. Intervals are 95%.",
)
EXAMPLES, EXAMPLE_WIDTH = 3, 400
CSS = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem; color: #222;
  background: #fff; overflow-wrap: anywhere }
section { overflow-x: auto } svg { min-width: 40rem } table { border-collapse: collapse; margin: 1rem 0 }
th, td { font-size: 13px; padding: .25rem .6rem; border-bottom: 1px solid #ddd; text-align: right; white-space: nowrap }
tr > :first-child, .words th, .words td { text-align: left; vertical-align: top }
.words td:last-child { white-space: normal; min-width: 16rem }
"""


def as_text(summary: Summary, style: Style) -> str:
    tables = table(RATES_HEADER, _rates(summary), style), table(OUTCOMES_HEADER, _outcomes(summary), style)
    return "\n\n".join("\n".join(lines) for lines in (tables[0], LEGEND, tables[1], summary.remarks()))


def as_page(summary: Summary) -> str:
    title = escape(f"Recall and fabrication of {summary.model}")
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title><style>{CSS}</style></head><body><main>
<h1>{title}</h1>
{"".join(f"<p>{escape(remark)}</p>" for remark in summary.remarks())}
<section>{depth_plot(summary)}{rates_plot(summary)}</section>
<h2>Rates</h2>{_table(RATES_HEADER, _rates(summary))}<p>{"<br>".join(map(escape, LEGEND))}</p>
<h2>Replies</h2>{_table(OUTCOMES_HEADER, _outcomes(summary))}
{_table(("scored as", "asked for", "its total", "prompt", "reply"), _examples(summary), "words")}
</main></body></html>
"""


def write_files(summary: Summary, folder: Path) -> list[Path]:
    files = {PAGE_NAME: as_page(summary).encode(errors="replace"), PLOT_NAME: rates_plot(summary).encode()}
    if profile := summary.profile():
        files[PROFILE_NAME] = msgspec.json.format(msgspec.json.encode(profile)) + b"\n"
    for name, content in files.items():
        # A running `check` must never read half a profile.
        write_atomically(folder / name, content)
    return [folder / name for name in files]


def _rates(summary: Summary) -> list[list[str]]:
    rows = []
    for row in summary.rows:
        rates = [rate.as_percent() if rate else "-" for rate in (row.recall, row.fabrication, row.copied)]
        chance = "-" if row.chance is None else percent(row.chance)
        rows.append(
            [f"{row.factor}: {row.level}", f"{row.present:,}", rates[0], f"{row.missing:,}", *rates[1:], chance]
        )
    return rows


def _outcomes(summary: Summary) -> list[list[str]]:
    present, missing = summary.outcomes(present=True), summary.outcomes(present=False)
    return [[kind, f"{present[kind]:,}", f"{missing[kind]:,}"] for kind in Outcome if present[kind] + missing[kind]]


def _examples(summary: Summary) -> Iterable[list[str]]:
    for outcome in Outcome:
        alike = [result for result in summary.results if result.outcome is outcome and result.reply]
        for result in alike[:: max(len(alike) // EXAMPLES, 1)][:EXAMPLES]:
            ledger = build_ledger(result.trial.case)
            total = f"${ledger.target.cents / 100:.2f}" if ledger.target else "missing"
            reply = keep_start(" ".join(str(result.reply).split()), EXAMPLE_WIDTH)
            yield [outcome, ledger.asked, total, result.trial.prompt, reply]


def _table(header: Sequence[str], rows: Iterable[Sequence[str]], kind: str = "figures") -> str:
    def line(cells: Sequence[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>\n"

    body = "".join(line(row, "td") for row in rows)
    return f'<section><table class="{kind}">{line(header, "th")}{body}</table></section>'
