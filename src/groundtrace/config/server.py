"""`[server]`: what is kept, the limits, the judge, and alert routes."""

from typing import Annotated, Literal
from urllib.parse import urlsplit

from msgspec import Meta, Struct

from groundtrace.config.profiles import require_pattern
from groundtrace.findings import Severity

DAY_SECONDS = 86400
YEAR_SECONDS = 365 * DAY_SECONDS

Seconds = Annotated[float, Meta(ge=0, le=YEAR_SECONDS)]
Period = Annotated[float, Meta(gt=0, le=YEAR_SECONDS)]
Megabytes = Annotated[float, Meta(gt=0, le=1e9)]
Count = Annotated[int, Meta(ge=0)]
Names = str | tuple[str, ...]


def is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and url.isprintable()
    except ValueError:
        return False


class Rate(Struct, frozen=True):
    """Fires while more than `above` of the window's conversations have a matching finding."""

    above: Annotated[float, Meta(ge=0, lt=1)]
    window_seconds: Period = 600
    min_conversations: Annotated[int, Meta(ge=1)] = 20
    recover_at: Annotated[float, Meta(ge=0, lt=1)] | None = None
    """By default a little under `above`, so that a rate that hovers there is one alert."""

    def __post_init__(self) -> None:
        if self.recover_at is not None and self.recover_at > self.above:
            raise ValueError("recover_at cannot be more than above")


class Regression(Struct, frozen=True):
    """Fires when an agent's newest version has matching findings more often than the last, beyond noise."""

    min_conversations: Annotated[int, Meta(ge=1)] = 50


class Route(Struct, frozen=True):
    """Sends the findings that match every condition given. `url` and `headers` may hold `${VARIABLE}`."""

    name: str
    url: str
    format: Literal["json", "slack", "otlp"] = "json"
    headers: dict[str, str] = {}
    mask: bool = False
    rule: Names = ()
    severity: Severity | tuple[Severity, ...] = ("error", "warning")
    tool: Names = ()
    model: Names = ()
    min_lookalikes: Count | None = None
    max_distance: Count | None = None
    group_by: tuple[str, ...] = ("rule", "tool")
    group_wait_seconds: Seconds = 5
    group_interval_seconds: Seconds = 300
    rate: Rate | None = None
    regression: Regression | None = None
    dimensions: dict[str, Names] = {}
    wait_for_judge: bool = False

    def __post_init__(self) -> None:
        if not self.name.strip():
            raise ValueError("a route needs a name")
        if "${" not in self.url and not is_web_address(self.url):
            raise ValueError(f"the url of route {self.name!r} must be an http:// or https:// address")
        if self.rate and self.format == "otlp":
            raise ValueError(f"route {self.name!r} sends an event for each finding, so it cannot have a rate")
        if self.regression and (self.rate or self.wait_for_judge or self.format == "otlp"):
            raise ValueError(f"route {self.name!r} compares versions, so it cannot have rate, wait_for_judge or otlp")


class JudgeSettings(Struct, frozen=True):
    model: Annotated[str, Meta(min_length=1)]
    url: str | None = None
    scope: Literal["all", "flagged"] = "all"
    sample: Annotated[float, Meta(ge=0, le=1)] = 1
    daily_tokens: Count | None = None
    jobs: Annotated[int, Meta(ge=1, le=64)] = 1
    timeout_seconds: Period = 600
    hold_seconds: Seconds = 300
    """The longest that a route waits for the judge."""


class ServerSettings(Struct, frozen=True):
    public_url: str | None = None
    allowed_hosts: tuple[str, ...] = ()
    keep: Literal["flagged", "all"] = "flagged"
    retention_days: Annotated[float, Meta(gt=0, le=36500)] = 30
    quiet_seconds: Seconds = 5
    late_seconds: Seconds = 300
    check_timeout_seconds: Period = 60
    max_body_mb: Megabytes = 20
    max_trace_mb: Megabytes = 128
    max_backlog_mb: Megabytes = 1024
    routes: tuple[Route, ...] = ()
    session_seconds: Annotated[float, Meta(ge=0, le=DAY_SECONDS)] = 1800
    keep_unchecked: Count = 200
    redact: tuple[str, ...] = ()
    judge: JudgeSettings | None = None

    def __post_init__(self) -> None:
        for pattern in self.redact:
            require_pattern(pattern)
        if not self.judge and (waiting := [route.name for route in self.routes if route.wait_for_judge]):
            raise ValueError(f"route {waiting[0]!r} has wait_for_judge, but there is no [server.judge]; add one")
        if self.public_url is not None and not is_web_address(self.public_url):
            raise ValueError("public_url must be an http:// or https:// address")
        names = [route.name for route in self.routes]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"two routes are named {repeated[0]!r}; give each its own name")
