import os
from pathlib import Path
from typing import Annotated

import typer

from groundtrace.cli.console import tell
from groundtrace.errors import MissingExtraError
from groundtrace.support.processes import usable_cores

OTLP_PORT = 4318
MOST_WORKERS_BY_DEFAULT = 4


def command(
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="The default is OTLP's own. 0 takes any free port.")
    ] = OTLP_PORT,
    db: Annotated[Path, typer.Option(metavar="FILE", help="The database; made if missing.")] = Path("groundtrace.db"),
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Anything but loopback needs a token in GROUNDTRACE_TOKEN.")
    ] = "127.0.0.1",
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Settings. Default: the nearest groundtrace.toml.")
    ] = None,
    context: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Evidence that the traces lack. May be repeated.")
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, max=256, metavar="N", help="Checking processes. Default: one a core, up to 4.")
    ] = None,
) -> None:
    """Check live traffic: receive traces, send alerts, and show the findings."""
    from groundtrace.config import load_settings
    from groundtrace.formats.files import decode_text

    try:
        from groundtrace.server.running import serve
    except ModuleNotFoundError as error:
        raise MissingExtraError("groundtrace serve", "server") from error

    serve(
        load_settings(config),
        host=host,
        port=port,
        database=db,
        token=os.environ.get("GROUNDTRACE_TOKEN", "").strip(),
        send_token=os.environ.get("GROUNDTRACE_SEND_TOKEN", "").strip(),
        read_token=os.environ.get("GROUNDTRACE_READ_TOKEN", "").strip(),
        workers=jobs or min(usable_cores(), MOST_WORKERS_BY_DEFAULT),
        context={str(path): decode_text(path.read_bytes(), str(path)) for path in context or ()},
        announce=lambda address: tell(
            f"Serving {address} from {db}\nTo send traces here: OTEL_EXPORTER_OTLP_ENDPOINT={address}"
        ),
    )
