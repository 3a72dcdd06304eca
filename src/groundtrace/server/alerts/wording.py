"""What an alert says, in its plain JSON form."""

from typing import Any, Literal
from urllib.parse import urlencode

from groundtrace.config.server import Rate, Route
from groundtrace.reporting.html.rows import DIMENSION
from groundtrace.reporting.html.view import was_asked_for, was_copied
from groundtrace.reporting.terminal import counted
from groundtrace.support.intervals import percent

ALERT_SCHEMA = 1
MASK = "•••"
# Masking names what may pass, so that a detail which a rule adds later stays hidden.
# The fingerprint may not: it is a hash of the values, and short ones can be guessed from it.
UNMASKED = ("id", "url", "time", "model", "tool", "rule", "severity", "message", "span")
UNMASKED_DETAILS = ("lookalike_count", "closest_distance")
UNMASKED_DIMENSIONS = ("agent", "version", "environment")
FACETS = ("rule", "severity", "tool", "model")


def masked(finding: dict[str, Any]) -> dict[str, Any]:
    """A finding with nothing in it that came from the conversation's text."""
    details = {name: value for name in UNMASKED_DETAILS if isinstance(value := finding["details"].get(name), int)}
    summary = "The values are masked; see the finding's page."
    if details.get("lookalike_count") and "closest_distance" in details:
        nearest = counted(details["closest_distance"], "edit")
        summary = f"{counted(details['lookalike_count'], 'look-alike')}, the closest {nearest} away. {summary}"
    source, origin = finding["source"], finding["origin"]
    return {name: finding[name] for name in UNMASKED} | {
        "conversation": MASK,
        "dimensions": _masked_values(finding["dimensions"]),
        "text": MASK,
        "summary": summary,
        "source": source and {"message": source["message"], "tool": source["tool"], "path": MASK, "text": MASK},
        "details": details,
        "origin": origin and {name: origin[name] for name in ("trace_id", "span_id") if name in origin},
    }


def _masked_values(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value if name in (*FACETS, *UNMASKED_DIMENSIONS) else MASK for name, value in values.items()}


def headline(finding: dict[str, Any]) -> str:
    rule, details = finding["rule"], finding["details"]
    if details.get("key") and was_copied(rule, details):
        occasion = "when asked about" if was_asked_for(rule, details) else "in place of"
        return f"The agent answered for {details['source_key']} {occasion} {details['key']}"
    return f"{finding['rule']} from {finding['tool']}" if finding["tool"] else str(finding["rule"])


def finding_alert(
    route: Route, group: dict[str, Any], count: int, conversations: int, examples: list[dict[str, Any]], base_url: str
) -> dict[str, Any]:
    group = _masked_values(group) if route.mask else group
    title, url = headline(examples[0]), examples[0]["url"]
    if count > 1:
        title += f" (and {count - 1:,} more, in {counted(conversations, 'conversation')} in all)"
        filters = {
            name if name in FACETS else DIMENSION + name: value or ""
            for name, value in group.items()
            if name not in ("key", "conversation") and value != MASK
        }
        url = f"{base_url}/#{urlencode(filters | {'finding': examples[0]['id']}, errors='replace')}"
    counts = {"count": count, "conversations": conversations}
    return {"kind": "findings", "title": title, "url": url, "group": group, **counts, "findings": examples}


def rate_alert(
    rate: Rate,
    state: Literal["firing", "recovered"],
    matched: int,
    checked: int,
    examples: list[dict[str, Any]],
    base_url: str,
) -> dict[str, Any]:
    minutes, seconds = divmod(rate.window_seconds, 60)
    window = f"{rate.window_seconds:g} s" if seconds else f"{minutes:g} min"
    share = f"{matched:,} of {counted(checked, 'conversation')} ({matched / checked:.1%}) in the last {window}"
    opening = "Rate too high" if state == "firing" else "Recovered"
    return {
        "kind": "rate",
        "state": state,
        "title": f"{opening}: findings in {share}; the threshold is {rate.above * 100:g}%",
        "url": f"{base_url}/",
        "rate": matched / checked,
        "above": rate.above,
        "window_seconds": rate.window_seconds,
        "conversations": matched,
        "checked": checked,
        "findings": examples,
    }


def regression_alert(
    stream: dict[str, str], old: dict[str, Any], new: dict[str, Any], examples: list[dict[str, Any]], base_url: str
) -> dict[str, Any]:
    """`stream` is the agent and environment. Each side has a version, and its conversations matched and checked."""

    def share(side: dict[str, Any]) -> str:
        return f"{side['conversations']:,} of {side['checked']:,} ({percent(side['conversations'] / side['checked'])})"

    whose = "".join(
        f" {word} {stream[name]}" for name, word in (("agent", "of"), ("environment", "in")) if stream[name]
    )
    view = {"view": "trend", "by": f"{DIMENSION}version"} | {
        DIMENSION + name: one for name, one in stream.items() if one
    }
    return {
        "kind": "regression",
        "title": f"Version {new['version']}{whose} is worse than {old['version']}: "
        f"findings in {share(new)} conversations, up from {share(old)}",
        "url": f"{base_url}/#{urlencode(view)}",
        "dimensions": {name: value for name, value in stream.items() if value},
        "old": old,
        "new": new,
        "findings": examples,
    }
