"""Settings, from `groundtrace.toml` or `[tool.groundtrace]`."""

from groundtrace.config.loading import SettingsLike, load_settings, unknown_name
from groundtrace.config.settings import Ignore, Settings

__all__ = ["Ignore", "Settings", "SettingsLike", "load_settings", "unknown_name"]
