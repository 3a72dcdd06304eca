"""Whether a result is all there is, or a page of it."""

import re
from collections import Counter

from msgspec import Struct

from groundtrace.evidence.calls import Attempt
from groundtrace.evidence.model import Field, Outcome, Record
from groundtrace.evidence.readings import truth_of
from groundtrace.evidence.sql import is_sql, statements_in
from groundtrace.values.words import name_words, word_set

_MORE = word_set("hasmore more truncated istruncated hasnext hasnextpage incompleteresults moreavailable partial")
_CURSORS = word_set("nextcursor nextpagetoken nexttoken next nextpage nextlink odatanextlink continuationtoken")
_TOTALS = word_set("total totalcount totalresults totalitems totalrows totalrecords totalsize totalhits count")
_PAGES = word_set("pages totalpages pagecount lastpage")
_LIMITS = word_set("limit maxresults perpage pagesize top topk maxitems")
_SHOWN_OF = re.compile(
    r"\b(?:showing|displaying|rows|results|items|records)(?: [a-z]{3,10}){0,2} (?:1 ?(?:[-–]|to) ?)?(?P<shown>\d{1,6})"
    r" of (?P<total>\d[\d,]{0,12})",
    re.IGNORECASE,
)


class Part(Struct, frozen=True):
    """A result with more behind it."""

    rows: list[Record]
    sign: str
    """What shows that there is more."""
    field: Field | None = None
    """The field that says so. Without it or a total, a limit was reached and there may be more."""
    total: int | None = None
    """How many there are, if a line of text says so."""


def rows_of(attempt: Attempt) -> list[Record]:
    """The records of a result's outermost list."""
    listed = [one for one in (attempt.result.records if attempt.result else ()) if one.position is not None]
    outer = [
        one for one in listed if one.shape.count("[]") == 1 and one.fields and (one.line is None or one.fields[0].name)
    ]
    shape = Counter(one.shape for one in outer).most_common(1)
    return [one for one in outer if one.shape == shape[0][0]]


def part_of(attempt: Attempt) -> Part | None:
    rows = rows_of(attempt) if attempt.outcome is Outcome.DATA else []
    if not rows:
        return _by_its_note(attempt, rows)
    fields = [field for record in rows[0].lineage()[1:] for field in record.fields]
    named = {"".join(name_words(field.name)): field for field in fields}
    for name, field in named.items():
        count = field.value if type(field.value) is int else 0
        page = named["page"].value if "page" in named and type(named["page"].value) is int else 1
        if (
            (name in _MORE and truth_of(field.value))
            or (name in _CURSORS and field.value and truth_of(field.value) is None)
            or (
                name in _TOTALS
                and count > len(rows)
                and (name != "total" or len(named.keys() & _LIMITS) or "page" in named)
            )
            or (name in _PAGES and count > page)
        ):
            return Part(rows, f"{field.name} is {field.text[:40]}", field)
    for name, value in attempt.arguments:
        limits = [one.limit for one in statements_in(value)] if isinstance(value, str) and is_sql(value) else []
        if len(rows) > 1 and (len(rows) in limits or ("".join(name_words(name)) in _LIMITS and value == len(rows))):
            return Part(rows, f"it reached its limit of {len(rows)}")
    return _by_its_note(attempt, rows)


def _by_its_note(attempt: Attempt, rows: list[Record]) -> Part | None:
    """ "Showing 1-20 of 85", above or below a listing in text."""
    result = attempt.result
    if not result or result.outcome is not Outcome.DATA or (text := result.text.strip())[:1] in "{[":
        return None
    note = _SHOWN_OF.search(text[:200].partition("\n")[0]) or _SHOWN_OF.search(text[-200:].rpartition("\n")[2])
    if not note:
        return None
    shown, total = int(note["shown"]), int(note["total"].replace(",", ""))
    rows = (rows or result.records)[:shown]
    return Part(rows, f"it says “{note[0]}”", total=total) if rows and shown < total else None
