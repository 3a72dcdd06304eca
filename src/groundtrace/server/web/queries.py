"""The parameters by which findings are chosen."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field

from groundtrace.config.dimensions import dimension_name
from groundtrace.findings import Severity
from groundtrace.server.storage.filters import Filter

MOST_DIMENSIONS = 50

Whole = Annotated[int, Field(ge=0, lt=2**63)]


def _pair(written: str) -> str:
    name, equals, value = written.partition("=")
    if not equals:
        raise ValueError("write a dimension as NAME=VALUE, such as agent=support")
    return f"{dimension_name(name)}={value.strip()}"


class Filters(BaseModel, extra="forbid"):
    rule: str | None = None
    severity: Severity | None = None
    tool: str | None = None
    model: str | None = None
    dimension: list[Annotated[str, AfterValidator(_pair)]] = Field(
        [], max_length=MOST_DIMENSIONS, description="NAME=VALUE, once for each. An empty value for those that lack it."
    )
    label: Literal["correct", "false_alarm", ""] | None = Field(None, description="Empty for those not yet labelled.")
    conversation: str | None = None
    q: str | None = Field(
        None, description="Words that must all be in the finding, its line or its conversation's names."
    )
    min_lookalikes: Whole | None = None
    max_distance: Whole | None = None
    since: datetime | None = None
    until: datetime | None = None

    def chosen(self) -> Filter:
        dimensions = {name: value for name, _, value in (pair.partition("=") for pair in self.dimension)}
        return Filter(self.model_dump(exclude_none=True), dimensions)


class PageOfFindings(Filters):
    limit: int = Field(100, ge=1, le=1000)
    cursor: Whole | None = Field(None, description="The `next` of the page before.")
