"""An alert as a Slack message. Whatever came from a transcript goes in `plain_text`, where nothing is markup."""

import html
from typing import Any

from groundtrace.reporting.terminal import printable

# Slack refuses a text object of more than 3,000 characters, and an escape can take five.
MAX_PART_CHARACTERS = 190


def slack_message(alert: dict[str, Any]) -> dict[str, Any]:
    title = _escaped(f"[{alert['route']}] {alert['title']}", 2 * MAX_PART_CHARACTERS)
    blocks = [_section(title)]
    for finding in alert["findings"]:
        lines = [f"{finding['severity']} {finding['rule']}: “{finding['text']}”", finding["summary"]]
        if source := finding["source"]:
            lines.append(f"Source ({', '.join(filter(None, (source['tool'], source['path'])))}): {source['text']}")
        place = " · ".join(filter(None, (finding["conversation"], finding["model"])))
        blocks += [
            {"type": "divider"},
            _section("\n".join(_escaped(line) for line in lines)),
            {
                "type": "context",
                "elements": [_link(finding["url"], "Open the finding"), _plain(_escaped(place) or "-")],
            },
        ]
    if all(finding["url"] != alert["url"] for finding in alert["findings"]):
        blocks.append({"type": "section", "text": _link(alert["url"], "See all findings")})
    return {"text": title, "mrkdwn": False, "unfurl_links": False, "unfurl_media": False, "blocks": blocks}


def _escaped(text: str, limit: int = MAX_PART_CHARACTERS) -> str:
    text = printable(" ".join(text[: 2 * limit].split()))
    return html.escape(text if len(text) <= limit else text[: limit - 1] + "…", quote=False)


def _plain(text: str) -> dict[str, Any]:
    return {"type": "plain_text", "text": text, "emoji": False}


def _section(text: str) -> dict[str, Any]:
    return {"type": "section", "text": _plain(text)}


def _link(url: str, words: str) -> dict[str, Any]:
    return {"type": "mrkdwn", "text": f"<{html.escape(url, quote=False)}|{words}>", "verbatim": True}
