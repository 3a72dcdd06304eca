"""Which findings a route wants, and which of them belong in one alert."""

import json
import os
import re
from collections.abc import Collection, Mapping, Sequence
from fnmatch import fnmatchcase

from msgspec.structs import replace

from groundtrace.config import unknown_name
from groundtrace.config.dimensions import RESERVED_NAMES
from groundtrace.config.server import Names, Route, is_web_address
from groundtrace.errors import SettingsError
from groundtrace.findings import Finding, Report
from groundtrace.judges.marks import VERDICT
from groundtrace.reporting.html.rows import tool_of

VARIABLE = re.compile(r"\$\{(\w+)\}")
HEADER_NAME = re.compile(r"[\w.-]+", re.ASCII)


def listed(names: Names) -> Sequence[str]:
    return (names,) if isinstance(names, str) else names


def fits(patterns: Names, value: str | None) -> bool:
    """No pattern at all fits anything."""
    return not patterns or any(value == pattern or fnmatchcase(value or "", pattern) for pattern in listed(patterns))


def matches(route: Route, report: Report, finding: Finding) -> bool:
    details = finding.details
    lookalikes = details.get("lookalike_count"), details.get("closest_distance")
    return (
        covers(route, report.model, report.dimensions)
        and wants(route, finding.rule, finding.severity, tool_of(finding), *lookalikes)
        and not (route.wait_for_judge and details.get(VERDICT) == "disputed")
    )


def covers(route: Route, model: str | None, dimensions: Mapping[str, str]) -> bool:
    """Whether the route is about such conversations, whatever was found in them."""
    return fits(route.model, model) and all(fits(one, dimensions.get(name)) for name, one in route.dimensions.items())


def wants(route: Route, rule: str, severity: str, tool: str | None, count: object, distance: object) -> bool:
    return (
        fits(route.rule, rule)
        and fits(route.severity, severity)
        and fits(route.tool, tool)
        and (not route.min_lookalikes or (isinstance(count, int) and count >= route.min_lookalikes))
        and (route.max_distance is None or (isinstance(distance, int) and distance <= route.max_distance))
    )


def grouping(route: Route, report: Report, finding: Finding) -> str:
    values = report.dimensions | {
        "rule": finding.rule,
        "severity": finding.severity,
        "tool": tool_of(finding),
        "model": report.model,
        "key": finding.details.get("key"),
        "conversation": report.id,
    }
    return json.dumps({name: values.get(name) for name in route.group_by}, default=str)


def ready(route: Route, rules: Collection[str], dimensions: Collection[str]) -> Route:
    """The route with its variables filled in. A route that could never deliver stops the server from starting."""

    def value_of(variable: re.Match[str]) -> str:
        if not (value := os.environ.get(variable[1], "").strip()):
            raise SettingsError(f"route {route.name!r} needs the environment variable {variable[1]}; set it")
        return value

    for pattern in listed(route.rule):
        if not any(fits(pattern, rule) for rule in rules):
            raise SettingsError(f"route {route.name!r}: {unknown_name('rule', pattern, sorted(rules))}")
    groups = [*RESERVED_NAMES, *dimensions]
    for kind, names, valid in (("dimension", route.dimensions, list(dimensions)), ("group_by", route.group_by, groups)):
        if unknown := [name for name in names if name not in valid]:
            raise SettingsError(f"route {route.name!r}: {unknown_name(kind, unknown[0], valid)}")
    url = VARIABLE.sub(value_of, route.url)
    if not is_web_address(url):
        raise SettingsError(f"the url of route {route.name!r} must be an http:// or https:// address")
    headers = {name: VARIABLE.sub(value_of, value).strip() for name, value in route.headers.items()}
    for name, value in headers.items():
        if not (HEADER_NAME.fullmatch(name) and value.isascii() and value.isprintable()):
            raise SettingsError(f"route {route.name!r}: the header {name!r} must be one line of ASCII")
    return replace(route, url=url, headers=headers)
