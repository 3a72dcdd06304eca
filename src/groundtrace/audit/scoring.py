"""What the labels on a sample say about the labellers, the checkers and the agents."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from statistics import fmean

from msgspec import Struct

from groundtrace.audit.estimates import Estimator, Where
from groundtrace.audit.key import Key, read_key
from groundtrace.audit.sheets import SETTLE_SHEET, SHEETS, Row, Verdict, read_sheet, write_disagreements
from groundtrace.audit.statistics import cohen_kappa
from groundtrace.errors import InputError
from groundtrace.support.intervals import Interval, percent

GROUNDTRACE = "groundtrace"
# An automatic rate is far off when it is outside the audited interval, and one rate is this many times the other.
FAR_RATIO = 1.25
WEAK_KAPPA = 0.6


class Disagreement(Struct, frozen=True):
    item: str
    first: Verdict
    second: Verdict


class Agreement(Struct, frozen=True):
    labelled_twice: int
    agreed: int
    kappa: Interval | None
    settled: int
    to_settle: tuple[Disagreement, ...]


class Accuracy(Struct, frozen=True):
    checker: str
    flagged: int
    labelled: int
    precision: Interval | None
    recall: Interval | None


class Rate(Struct, frozen=True):
    """A checker's rate of flags beside the corrected fault rate. `model` is None for all models together."""

    checker: str
    model: str | None
    messages: int
    labelled: int
    automatic: float
    audited: Interval | None

    @property
    def far_off(self) -> bool:
        if not self.audited or self.automatic in self.audited:
            return False
        lower, higher = sorted((self.automatic, self.audited.estimate))
        return higher > lower * FAR_RATIO


class Mistake(Struct, frozen=True):
    """A false alarm or a miss."""

    item: str
    conversation: str
    message: int
    label: Verdict
    flagged_by: tuple[str, ...]


class SampleScore(Struct, frozen=True):
    messages: int
    sampled: int
    labelled: int
    agreement: Agreement
    checkers: tuple[Accuracy, ...]
    rates: tuple[Rate, ...]
    faulty_among_lowered: Interval | None
    mistakes: tuple[Mistake, ...]
    warnings: tuple[str, ...]
    settle_in: tuple[str, ...]
    """The sheets that hold the disagreements to settle."""


def score_folder(folder: Path) -> SampleScore:
    """Score an audit, and write a sheet for the disagreements that are on none yet."""
    key = read_key(folder)
    items = {item.id for item in key.items}
    first, second = (read_sheet(folder / name, items) if (folder / name).exists() else {} for name in SHEETS)
    if not _verdicts(first) and not _verdicts(second):
        fix = f"fill in the label column of {' and '.join(SHEETS)}, and save them here as CSV"
        raise InputError(f"no item has a label yet; {fix}", str(folder))
    rounds = {path: read_sheet(path, items) for path in _settle_sheets(folder)}
    settled = {item: verdict for rows in rounds.values() for item, verdict in _verdicts(rows).items()}
    agreement = _agreement(_verdicts(first), _verdicts(second), settled)
    open_items = {disagreement.item for disagreement in agreement.to_settle}
    settle_in = [path for path, rows in rounds.items() if not open_items.isdisjoint(rows)]
    if new := sorted(open_items.difference(*rounds.values())):
        # A sheet that someone may have worked on is never written again.
        settle_in.append(_settle_sheet(folder, max(map(_round, rounds), default=0) + 1))
        write_disagreements(settle_in[-1], [(first[item], second[item]) for item in new], key.delimiter)
    return score_labels(key, _verdicts(first), _verdicts(second), settled, tuple(map(str, settle_in)))


def _settle_sheet(folder: Path, round: int) -> Path:
    return folder / (f"settle-{round}.csv" if round > 1 else "settle.csv")


def _round(path: Path) -> int:
    return int(path.stem.partition("-")[2] or 1)


def _settle_sheets(folder: Path) -> list[Path]:
    return sorted((path for path in folder.iterdir() if SETTLE_SHEET.fullmatch(path.name)), key=_round)


def _verdicts(rows: Mapping[str, Row]) -> dict[str, Verdict]:
    return {item: row.verdict for item, row in rows.items() if row.verdict}


def score_labels(
    key: Key,
    first: Mapping[str, Verdict],
    second: Mapping[str, Verdict],
    settled: Mapping[str, Verdict],
    settle_in: tuple[str, ...] = (),
) -> SampleScore:
    faultiness = {}
    for item in key.items:
        said = [settled[item.id]] if item.id in settled else [first.get(item.id), second.get(item.id)]
        if sure := [verdict == "fault" for verdict in said if verdict in ("fault", "ok")]:
            faultiness[item.id] = fmean(sure)
    estimator, agreement = Estimator(key, faultiness), _agreement(first, second, settled)
    rates = tuple(_rates(key, estimator))
    mistakes = tuple(
        Mistake(item.id, item.conversation, item.message, "fault" if faulty else "ok", tuple(item.marks.flaggers))
        for item in key.items
        if (faulty := faultiness.get(item.id)) == (0 if item.marks.flaggers else 1)
    )
    return SampleScore(
        key.messages,
        len(key.items),
        len(faultiness),
        agreement,
        tuple(_accuracies(key, estimator)),
        rates,
        estimator.precision(lambda marks: marks.lowered and not marks.flagged),
        mistakes,
        (*_doubts(key, agreement, len(faultiness)), *map(_far_off, (rate for rate in rates if rate.far_off))),
        settle_in,
    )


def _agreement(
    first: Mapping[str, Verdict], second: Mapping[str, Verdict], settled: Mapping[str, Verdict]
) -> Agreement:
    pairs = {item: (first[item], second[item]) for item in sorted(first) if item in second}
    differing = [Disagreement(item, one, other) for item, (one, other) in pairs.items() if one != other]
    to_settle = tuple(disagreement for disagreement in differing if disagreement.item not in settled)
    kappa = cohen_kappa(list(pairs.values()))
    return Agreement(len(pairs), len(pairs) - len(differing), kappa, len(differing) - len(to_settle), to_settle)


def _flagged_by(name: str) -> Where:
    return lambda marks: marks.flagged if name == GROUNDTRACE else name in marks.flaggers


def _seen_by(name: str, model: str | None = None) -> Where:
    """An outside scorer answers only for the messages that it scored."""
    kind, _, scorer = name.partition(" ")
    return lambda marks: model in (None, marks.model) and (kind != "scorer" or scorer in marks.scored_by)


def _scorers(key: Key) -> list[str]:
    return sorted({f"scorer {name}" for cell in key.population for name in cell.marks.scored_by})


def _accuracies(key: Key, estimator: Estimator) -> Iterator[Accuracy]:
    own = {name for cell in key.population for name in cell.marks.flaggers}.difference(_scorers(key))
    for name in (*sorted(own), GROUNDTRACE, *_scorers(key)):
        flags = _flagged_by(name)
        counts = estimator.messages(flags), estimator.labelled(flags)
        yield Accuracy(name, *counts, estimator.precision(flags), estimator.recall(flags, _seen_by(name)))


def _rates(key: Key, estimator: Estimator) -> Iterator[Rate]:
    for name in (GROUNDTRACE, *_scorers(key)):
        models = sorted({cell.marks.model for cell in key.population if _seen_by(name)(cell.marks)})
        for model in (None, *models) if len(models) > 1 else (None,):
            among, flags = _seen_by(name, model), _flagged_by(name)
            flagged = sum(cell.messages for cell in key.population if among(cell.marks) and flags(cell.marks))
            messages = estimator.messages(among)
            yield Rate(
                name, model, messages, estimator.labelled(among), flagged / messages, estimator.fault_rate(among)
            )


def _far_off(rate: Rate) -> str:
    assert rate.audited
    whose = f"{rate.model}'s" if rate.model else "all"
    advice = "it flags honest messages" if rate.automatic > rate.audited.estimate else "it misses faults"
    return (
        f"{rate.checker} flags {percent(rate.automatic)} of {whose} messages, but the audit finds "
        f"{rate.audited.as_percent()} faulty: {advice}. Quote the audited rate."
    )


def _doubts(key: Key, agreement: Agreement, labelled: int) -> Iterator[str]:
    if missing := len(key.items) - labelled:
        yield f"Left out, as blank or unsure: {missing:,} of {len(key.items):,} items. They may differ from the rest."
    if agreement.labelled_twice < labelled:
        yield f"Only {agreement.labelled_twice:,} of the items have both labellers' labels; the others rest on one."
    if agreement.to_settle:
        yield "Until it is settled, fault against ok counts as half a fault, and unsure yields to the other label."
    if agreement.kappa and agreement.kappa.estimate < WEAK_KAPPA:
        yield f"Kappa is under {WEAK_KAPPA}: agree on what counts as a fault before trusting these figures."
