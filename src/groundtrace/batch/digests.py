"""What must stay the same for a resumed run's results to belong with the earlier ones."""

import hashlib
from collections.abc import Iterable
from importlib.metadata import version
from typing import Any

from msgspec import NODEFAULT, Struct
from msgspec.structs import FieldInfo, fields, replace

from groundtrace.batch.work import Job

OUR_VERSION = "groundtrace's version"
# A setting that was added after these enters the digest only when it is set, so stored digests stay valid.
FIRST_SETTINGS = {
    "Settings": "version rules ignore key_patterns arguments_from_tools plugins tools recall server folder",
    "Ignore": "reason rule tool field pattern",
    "ToolProfile": "expected_latency_ms required_fields response_patterns forbidden_patterns cached placeholders "
    "threshold weights",
    "RecallSettings": "model profiles",
    "ServerSettings": "public_url allowed_hosts keep retention_days quiet_seconds late_seconds check_timeout_seconds "
    "max_body_mb max_trace_mb max_backlog_mb routes",
    "Route": "name url format headers mask rule severity tool model min_lookalikes max_distance group_by "
    "group_wait_seconds group_interval_seconds rate",
    "Rate": "above window_seconds min_conversations recover_at",
}


def run_digests(job: Job, paths: list[str], baseline: Iterable[str] = ()) -> dict[str, str]:
    """Each by the name that the user knows it by."""
    selection = job.judge_scope, job.judge_sample
    decisive = {
        "its paths": paths,
        "its settings": replace(job.settings, folder=""),
        OUR_VERSION: version("groundtrace"),
        "--baseline": sorted(baseline),
        "--context": job.context,
        "--explain": job.explain,
        "--format": job.format,
        "--judge": job.judge if selection == ("all", 1) else (job.judge, *selection),
        "--model": job.model,
    }
    if job.dimensions:
        decisive["--dimension"] = sorted(job.dimensions.items())
    return {name: hashlib.sha256(_written(value).encode()).hexdigest() for name, value in decisive.items()}


def _written(value: Any) -> str:
    """As `ascii` writes it, less the later settings that are not set."""
    if isinstance(value, Struct):
        kind = type(value).__name__
        first = FIRST_SETTINGS.get(kind, "").split()
        later = [
            one.name for one in fields(value) if one.name not in first and getattr(value, one.name) != _default(one)
        ]
        return f"{kind}({', '.join(f'{name}={_written(getattr(value, name))}' for name in [*first, *later])})"
    if isinstance(value, tuple):
        return f"({', '.join(map(_written, value))}{',' * (len(value) == 1)})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!a}: {_written(item)}" for key, item in value.items()) + "}"
    return ascii(value)


def _default(field: FieldInfo) -> Any:
    return field.default if field.default_factory is NODEFAULT else field.default_factory()
