"""The `--dimension KEY=VALUE` option."""

from typing import Annotated

import typer

DimensionOption = Annotated[
    list[str] | None,
    typer.Option(metavar="KEY=VALUE", help="Such as version=1.4, in place of what the log says. May be repeated."),
]


def read_dimensions(pairs: list[str] | None) -> dict[str, str]:
    from groundtrace.config.dimensions import dimension_name

    dimensions: dict[str, str] = {}
    try:
        for pair in pairs or ():
            written, _, value = (part.strip() for part in pair.partition("="))
            if not value:
                raise ValueError(f"{pair!r} has no value; write KEY=VALUE, such as version=1.4")
            if dimensions.setdefault(name := dimension_name(written), value) != value:
                raise ValueError(f"{name} is given twice, with different values")
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="--dimension") from None
    return dimensions
