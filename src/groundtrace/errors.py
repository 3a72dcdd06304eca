"""Every exception that groundtrace raises on purpose."""


class GroundtraceError(Exception):
    """Base class. The message names the cause and the fix."""


class InputError(GroundtraceError):
    """A transcript or another input could not be read."""

    def __init__(self, cause: str, file: str | None = None, line: int | None = None) -> None:
        super().__init__(cause, file, line)
        self.cause, self.file, self.line = cause, file, line

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part is not None)
        return f"{place}: {self.cause}" if place else self.cause


class SettingsError(GroundtraceError):
    """The settings are not valid."""


class MissingExtraError(GroundtraceError):
    """A feature needs an optional dependency."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(feature, extra)
        self.feature, self.extra = feature, extra

    def __str__(self) -> str:
        return f"{self.feature} needs the '{self.extra}' extra. In groundtrace's folder: pip install '.[{self.extra}]'"
