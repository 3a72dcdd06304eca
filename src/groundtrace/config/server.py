"""`[server]`: retention and alert routes."""

from msgspec import Struct


class ServerSettings(Struct, frozen=True):
    retention_days: float = 30
