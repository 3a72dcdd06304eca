"""What an alert says, in its plain JSON form."""

from typing import Any, Literal
from urllib.parse import urlencode

from groundtrace.config.server import Rate, Route
from groundtrace.reporting.terminal import counted

ALERT_SCHEMA = 1
MASK = "•••"
# Masking names what may pass, so that a detail which a rule adds later stays hidden.
# The fingerprint may not: it is a hash of the values, and short ones can be guessed from it.
UNMASKED = ("id", "url", "time", "model", "tool", "rule", "severity", "message", "span")
UNMASKED_DETAILS = ("lookalike_count", "closest_distance")
SENSITIVE_GROUPS = ("key", "conversation")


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
        "text": MASK,
        "summary": summary,
        "source": source and {"message": source["message"], "tool": source["tool"], "path": MASK, "text": MASK},
        "details": details,
        "origin": origin and {name: origin[name] for name in ("trace_id", "span_id") if name in origin},
    }


def headline(finding: dict[str, Any]) -> str:
    asked, used = finding["details"].get("key"), finding["details"].get("source_key")
    if finding["rule"] == "wrong_record" and asked and used:
        return f"The agent answered for {used} when asked about {asked}"
    return f"{finding['rule']} from {finding['tool']}" if finding["tool"] else str(finding["rule"])


def finding_alert(
    route: Route, group: dict[str, Any], count: int, conversations: int, examples: list[dict[str, Any]], base_url: str
) -> dict[str, Any]:
    if route.mask:
        group = {name: MASK if name in SENSITIVE_GROUPS else value for name, value in group.items()}
    title, url = headline(examples[0]), examples[0]["url"]
    if count > 1:
        title += f" (and {count - 1:,} more, in {counted(conversations, 'conversation')} in all)"
        filters = {name: value or "" for name, value in group.items() if name not in SENSITIVE_GROUPS}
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
