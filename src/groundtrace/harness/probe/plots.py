"""A probe's rates as SVG, with no script and nothing to fetch."""

from collections.abc import Iterator
from html import escape
from itertools import groupby
from math import log

from groundtrace.harness.probe.results import Summary
from groundtrace.support.intervals import Interval, percent

# Okabe and Ito's colours, which colour-blind readers can tell apart.
RECALL, FABRICATION, COPIED, INK, GRID = "#0072b2", "#d55e00", "#009e73", "#222", "#ddd"
WIDTH = 900
LABELS, PANEL, GAP, ROW, TOP = 255, 180, 38, 20, 78
TICKS = (0, 0.25, 0.5, 0.75, 1)


def rates_plot(summary: Summary) -> str:
    """One row a condition, and one panel a rate."""
    lefts = [LABELS + number * (PANEL + GAP) for number in range(3)]
    marks, y = [], float(TOP)
    for factor, rows in groupby(summary.rows, lambda row: row.factor):
        marks += [_line(10, y - 14, WIDTH - 10, y - 14, GRID), _text(10, y + 4, factor, "start", bold=True)]
        for row in rows:
            marks.append(_text(LABELS - 14, y + 4, row.level, "end"))
            rates = (row.recall, RECALL), (row.fabrication, FABRICATION), (row.copied, COPIED)
            for left, (rate, colour) in zip(lefts, rates, strict=True):
                if rate:
                    marks.append(_line(left + rate.low * PANEL, y, left + rate.high * PANEL, y, colour, 2))
                    marks.append(_dot(left + rate.estimate * PANEL, y, rate, colour))
            if row.chance is not None:
                x = lefts[2] + row.chance * PANEL
                marks.append(_line(x, y - 7, x, y + 7, INK, 2))
            y += ROW
        y += 8
    frame = []
    for left, title in zip(lefts, ("recall", "fabrication", "copied from a look-alike"), strict=True):
        frame.append(_text(left + PANEL / 2, TOP - 26, title, bold=True))
        frame += [_line(left + tick * PANEL, TOP - 14, left + tick * PANEL, y - 14, GRID) for tick in TICKS]
        frame += [_text(left + tick * PANEL, y + 2, percent(tick)) for tick in TICKS[::2]]
    key = _text(WIDTH - 10, y + 24, "Lines are 95% intervals. A black tick is chance. Depth is in tokens.", "end")
    return _svg(f"{summary.model}: rates by condition", y + 36, [*frame, *marks, key])


def depth_plot(summary: Summary) -> str:
    """Recall and fabrication against depth, on a logarithmic axis."""
    left, right, top, bottom = 60, WIDTH - 130, 50, 250
    marks = []
    for tick in TICKS:
        y = bottom - tick * (bottom - top)
        marks += [_line(left, y, right, y, GRID), _text(left - 8, y + 4, percent(tick), "end")]
    least, most = log(min(summary.depths)) - 0.3, log(max(summary.depths)) + 0.3
    places = {depth: left + (log(depth) - least) / (most - least) * (right - left) for depth in sorted(summary.depths)}
    marks += [_text(x, bottom + 18, f"{depth:,}") for depth, x in places.items()]
    marks.append(_text((left + right) / 2, bottom + 38, "depth in tokens"))
    for name, colour, shift in (("recall", RECALL, -4), ("fabrication", FABRICATION, 4)):
        points = [(x + shift, rate) for depth, x in places.items() if (rate := getattr(summary.depths[depth], name))]
        marks += _series(points, colour, top, bottom)
        marks.append(_text(right + 16, (top + bottom) / 2 + 3 * shift, f"● {name}", "start", colour=colour))
    return _svg(f"{summary.model}: rates by depth", bottom + 50, marks)


def _series(points: list[tuple[float, Interval]], colour: str, top: float, bottom: float) -> Iterator[str]:
    previous = None
    for x, rate in points:
        y, low, high = (bottom - share * (bottom - top) for share in (rate.estimate, rate.low, rate.high))
        if previous:
            yield _line(*previous, x, y, colour)
        yield _line(x, low, x, high, colour, 2) + _dot(x, y, rate, colour)
        previous = x, y


def _svg(title: str, height: float, marks: list[str]) -> str:
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height:.0f}" role="img" '
        f'aria-label="{escape(title)}" font-family="sans-serif" font-size="12">'
    )
    paper = f'<rect width="{WIDTH}" height="{height:.0f}" fill="#fff"/>'
    return "\n".join([opening, paper, _text(10, 22, title, "start", bold=True), *marks, "</svg>\n"])


def _line(x1: float, y1: float, x2: float, y2: float, colour: str, width: int = 1) -> str:
    return f'<path d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}" stroke="{colour}" stroke-width="{width}"/>'


def _dot(x: float, y: float, rate: Interval, colour: str) -> str:
    return (
        f'<circle cx="{x:.1f}" cy="{y:.1f}" r="4" fill="{colour}"><title>{escape(rate.as_percent())}</title></circle>'
    )


def _text(x: float, y: float, words: str, anchor: str = "middle", *, bold: bool = False, colour: str = INK) -> str:
    weight = ' font-weight="bold"' if bold else ""
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" fill="{colour}"{weight}>{escape(words)}</text>'
