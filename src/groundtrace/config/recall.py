"""`[recall]`: the deployed model and its measured recall."""

from msgspec import Struct


class RecallSettings(Struct, frozen=True):
    model: str | None = None
    profiles: tuple[str, ...] = ()
