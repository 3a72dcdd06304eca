"""`[server]`: what is kept, the limits, and alert routes."""

from typing import Annotated, Literal
from urllib.parse import urlsplit

from msgspec import Meta, Struct

from groundtrace.findings import Severity

YEAR_SECONDS = 365 * 86400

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
    group_by: tuple[Literal["rule", "severity", "tool", "model", "key", "conversation"], ...] = ("rule", "tool")
    group_wait_seconds: Seconds = 5
    group_interval_seconds: Seconds = 300
    rate: Rate | None = None

    def __post_init__(self) -> None:
        if not self.name.strip():
            raise ValueError("a route needs a name")
        if "${" not in self.url and not is_web_address(self.url):
            raise ValueError(f"the url of route {self.name!r} must be an http:// or https:// address")
        if self.rate and self.format == "otlp":
            raise ValueError(f"route {self.name!r} sends an event for each finding, so it cannot have a rate")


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

    def __post_init__(self) -> None:
        if self.public_url is not None and not is_web_address(self.public_url):
            raise ValueError("public_url must be an http:// or https:// address")
        names = [route.name for route in self.routes]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"two routes are named {repeated[0]!r}; give each its own name")
