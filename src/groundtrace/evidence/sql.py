"""What a SQL text does: its statements' verbs and tables, its limit, and the dates that it filters on."""

import logging
import re
from functools import lru_cache

from msgspec import Struct

_OPENING = re.compile(
    r"\s*(?:select\b.*\bfrom|with\b.*\bselect|insert\s+into|update\b.*\bset|delete\s+from|(?:create|drop|alter)\s+\w+)\s",
    re.IGNORECASE | re.DOTALL,
)
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_LONGEST = 20_000


class Statement(Struct, frozen=True):
    verb: str
    tables: tuple[str, ...]
    limit: int | None
    days: tuple[str, ...]
    """The dates in its conditions, in order."""


def is_sql(text: str) -> bool:
    return len(text) < _LONGEST and bool(_OPENING.match(text))


@lru_cache(maxsize=256)
def statements_in(text: str) -> tuple[Statement, ...]:
    """Empty if the text cannot be parsed."""
    import sqlglot
    from sqlglot import exp

    # It logs each statement that it does not know.
    logging.getLogger("sqlglot").addHandler(logging.NullHandler())
    try:
        trees = sqlglot.parse(text)
    except (sqlglot.errors.SqlglotError, RecursionError):
        return ()
    found = []
    for tree in filter(None, trees):
        limit = tree.args.get("limit")
        count = limit.expression.name if limit and limit.expression else ""
        literals = (one.name for where in tree.find_all(exp.Where) for one in where.find_all(exp.Literal))
        days = tuple(sorted(one[:10] for one in literals if _DAY.match(one)))
        verb = "select" if isinstance(tree, exp.Query) else tree.key
        tables = tuple(table.name for table in tree.find_all(exp.Table))
        found.append(Statement(verb, tables, int(count) if count.isdecimal() else None, days))
    return tuple(found)
