"""A model's recall by depth, and the form in which the probe stores it."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

PROFILE_VERSION = 1

Share = Annotated[float, Meta(ge=0, le=1)]
Tokens = Annotated[int, Meta(ge=0)]


class Point(Struct, frozen=True, omit_defaults=True):
    depth: Tokens
    recall: Share
    fabrication: Share | None = None
    """The share of missing records for which the model gave a value. Published tables do not measure it."""
    fabrication_interval: tuple[Share, Share] | None = None
    missing_trials: int | None = None


class RecallProfile(Struct, frozen=True, kw_only=True):
    version: int = PROFILE_VERSION
    model: str
    source: Literal["probe", "RULER", "NoLiMa"]
    honest_range: Tokens
    """0 when the model fell short at the least depth measured."""
    points: Annotated[tuple[Point, ...], Meta(min_length=1)]

    def __post_init__(self) -> None:
        if [point.depth for point in self.points] != sorted(point.depth for point in self.points):
            raise ValueError("points must be in order of depth")

    @property
    def quiet_within(self) -> int:
        """Nothing is known of depths below the first that was measured."""
        return self.honest_range or self.points[0].depth

    def point_for(self, depth: int) -> Point:
        """The next measurement at or beyond `depth`, else the deepest."""
        return next((point for point in self.points if point.depth >= depth), self.points[-1])
