"""Whether quoted words, or output that a reply sets out, are in the evidence."""

import re

from groundtrace.claims import Quotes
from groundtrace.evidence import Attempt, Evidence
from groundtrace.values.quotations import is_quoted_from, wording

_TOKEN = re.compile(r"[^\W_]+")
_ESCAPE = re.compile(r"\\[nrt]")
_WRAPPING = frozenset({"type", "text", "annotations", "null", "content", "00", "0"})
_SPELLINGS = {"none": "null"}


def is_quoted(text: str, evidence: Evidence) -> bool:
    """The agent may also quote what it has itself sent or written."""
    documents = (one.text for one in reversed(evidence.index.documents.values()))
    sent = (value for one in evidence.attempts for _, value in one.arguments if isinstance(value, str))
    return any(
        is_quoted_from(text, wording(_ESCAPE.sub(" ", source))) for sources in (documents, sent) for source in sources
    )


def restates_a_result(quoted: Quotes, evidence: Evidence) -> bool:
    attempts = [one for one in evidence.attempts if one.result]
    own = [one for one in attempts if quoted.tool in (one.call.name, one.tool)]
    if own or (
        quoted.follows_a_call and not any(quoted.tool and quoted.tool in str(one.call.arguments) for one in attempts)
    ):
        texts = [one.result.text for one in own if one.result and _has_arguments(one, quoted)]
    elif (
        quoted.tool
        and "_" in quoted.tool
        and not evidence.index.written(quoted.tool)
        and not any(quoted.tool in str(one.call.arguments) for one in attempts)
    ):
        return False
    else:
        texts = [one.text for one in evidence.index.documents.values()]
        texts.append("\n".join(f"{one.result.text} {one.call.arguments}" for one in evidence.this_turn if one.result))
    claimed = _tokens(quoted.text)
    return any(_is_drawn_from(claimed, _tokens(text)) for text in reversed(texts))


def _has_arguments(attempt: Attempt, quoted: Quotes) -> bool:
    figures = {token for token in _tokens(quoted.arguments) if not token.isalpha()}
    return figures <= _tokens(str(attempt.call.arguments))


def _is_drawn_from(claimed: set[str], real: set[str]) -> bool:
    """A restatement may be shortened and lightly reworded, but has no figure of its own."""
    added = claimed - real - _WRAPPING
    return len(added) <= len(claimed) // 4 and not any(char.isdigit() for token in added for char in token)


def _tokens(text: str) -> set[str]:
    return {_SPELLINGS.get(token, token) for token in _TOKEN.findall(_ESCAPE.sub(" ", text).lower())}
