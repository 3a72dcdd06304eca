"""The settings' shape."""

from typing import Literal

from msgspec import Struct

from groundtrace.config.dimensions import DimensionSettings, dimension_keys, dimension_name
from groundtrace.config.profiles import ToolProfile, require_pattern
from groundtrace.config.recall import RecallSettings
from groundtrace.config.server import ServerSettings

SETTINGS_VERSION = 1


class Ignore(Struct, frozen=True):
    """Silences the findings that match every scope given. `tool`, `field` and `dimensions` take `*` wildcards."""

    reason: str
    rule: str | None = None
    tool: str | None = None
    field: str | None = None
    pattern: str | None = None
    dimensions: dict[str, str] = {}

    def __post_init__(self) -> None:
        if not self.reason.strip():
            raise ValueError("an ignore needs a reason")
        if not (self.rule or self.tool or self.field or self.pattern or self.dimensions):
            raise ValueError("an ignore needs at least one of rule, tool, field, pattern and dimensions")
        for name in self.dimensions:
            dimension_name(name)
        if self.pattern:
            require_pattern(self.pattern)


class Settings(Struct, frozen=True):
    version: int = SETTINGS_VERSION
    rules: dict[str, Literal["error", "warning", "note", "off"]] = {}
    ignore: tuple[Ignore, ...] = ()
    key_patterns: tuple[str, ...] = ()
    arguments_from_tools: tuple[str, ...] = ()
    plugins: tuple[str, ...] = ()
    tools: dict[str, ToolProfile] = {}
    recall: RecallSettings = RecallSettings()
    server: ServerSettings = ServerSettings()
    folder: str = "."
    """Where relative paths start: the settings file's folder. The file itself cannot set it."""
    dimensions: DimensionSettings = ()

    def __post_init__(self) -> None:
        if self.version != SETTINGS_VERSION:
            raise ValueError(f"settings version {self.version} is unknown; this groundtrace reads {SETTINGS_VERSION}")
        dimension_keys(self.dimensions)
        for pattern in self.key_patterns:
            require_pattern(pattern)
