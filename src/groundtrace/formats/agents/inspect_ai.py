"""Inspect's logs: `.eval` archives and their JSON form. A sample is a conversation, and its target is no evidence."""

import io
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from groundtrace.conversation import Conversation, Origin
from groundtrace.errors import InputError, MissingExtraError
from groundtrace.formats.base import Item
from groundtrace.formats.definitions import read_definitions
from groundtrace.formats.json_values import json_values
from groundtrace.formats.limits import FREE_EXPANSION_BYTES, MAX_BYTES, MAX_EXPANSION, TOO_LARGE, require_shallow
from groundtrace.formats.messages import read_many
from groundtrace.formats.metadata import flat_metadata
from groundtrace.formats.pieces import with_tool_names
from groundtrace.formats.place import Place
from groundtrace.formats.shapes import Fields, count, dig, fields, items, label

if TYPE_CHECKING:
    from zipfile import ZipFile, ZipInfo

_HEADERS = ("header.json", "_journal/start.json")
_ATTACHMENT = "attachment://"
_ZSTANDARD = 93
_PIECE_BYTES = 2**12


def is_log(document: Fields) -> bool:
    return "task" in fields(document.get("eval")) and "version" in document


def is_archive(head: bytes) -> bool:
    """By the name of its first member, which follows a header of 30 bytes."""
    return head.startswith(b"PK\x03\x04") and head[30:].startswith((b"_journal/", b"header.json", b"samples/"))


def read(log: Fields, place: Place) -> Iterator[Item]:
    for number, sample in enumerate(items(log.get("samples")), 1):
        yield _sample(fields(sample), fields(log["eval"]), place.of(sample, number))


def read_archive(data: bytes, name: str | None) -> Iterator[Item]:
    import zipfile
    import zlib

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            yield from _samples(archive, len(data), Place(Origin(name)))
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        raise InputError(f"the archive is damaged or cut short ({error}); copy the file again") from None


def _samples(archive: "ZipFile", size: int, place: Place) -> Iterator[Item]:
    # A sample that was run again is written again, under the same name.
    members = {member.filename: member for member in archive.infolist()}
    if sum(member.file_size for member in members.values()) > max(FREE_EXPANSION_BYTES, size * MAX_EXPANSION):
        raise InputError(f"the archive expands over {MAX_EXPANSION} times, which is the limit; convert it to JSON")
    header = next((_decoded(archive, members[name]) for name in _HEADERS if name in members), {})
    held = 0
    for name, member in members.items():
        if name.startswith("samples/") and name.endswith(".json"):
            try:
                item = _sample(_decoded(archive, member), fields(header.get("eval")), place)
            except InputError as error:
                item = place.error(f"{name}: {error.cause}")
            held += len(repr(item))
            if held > MAX_BYTES:
                raise InputError(f"the text of the samples {TOO_LARGE}")
            yield item


def _decoded(archive: "ZipFile", member: "ZipInfo") -> Fields:
    if member.file_size > MAX_BYTES:
        raise InputError(f"it {TOO_LARGE}")
    errors = _zstandard_errors() if member.compress_type == _ZSTANDARD else ()
    try:
        with archive.open(member) as file:
            # Small reads bound what a false size in the archive can cost.
            data = b"".join(iter(lambda: file.read(_PIECE_BYTES), b""))
    except errors as error:
        raise InputError(f"it is damaged ({error})") from None
    for decoded in json_values([data], None):
        if isinstance(decoded, InputError):
            raise decoded
        require_shallow(decoded[0])
        return fields(decoded[0])
    raise InputError("it is empty")


def _zstandard_errors() -> tuple[type[Exception], ...]:
    """Newer logs use Zstandard, which `zipfile` reads by itself from Python 3.14."""
    if sys.version_info >= (3, 14):
        from compression.zstd import ZstdError
    else:
        try:
            import zipfile_zstd  # noqa: F401
            from zstandard import ZstdError
        except ImportError:
            raise InputError(str(MissingExtraError("Reading this Inspect log", "inspect"))) from None
    return (ZstdError,)


def _sample(sample: Fields, run: Fields, place: Place) -> Item:
    attachments, epoch = sample.get("attachments"), count(sample.get("epoch")) or 1
    listed = items(sample.get("messages"))
    if isinstance(attachments, dict) and attachments:
        listed = [place.same_as(message, _resolved(message, attachments)) for message in listed]
    try:
        messages = with_tool_names(read_many(listed, place))
    except InputError as error:
        return place.error(f"sample {label(sample.get('id'))}: {error.cause}")
    id = "/".join(filter(None, (label(run.get("task")), label(sample.get("id")), f"epoch-{epoch}" * (epoch > 1))))
    offered = [tool for event in items(sample.get("events")) for tool in items(dig(event, "tools"))]
    metadata = flat_metadata(sample.get("metadata"), run.get("metadata"), {"task": run.get("task")})
    model = label(dig(sample.get("output"), "model") or run.get("model"))
    return Conversation(id or place.name, messages, read_definitions(offered), model, place.origin, metadata)


def _resolved(value: Any, attachments: dict[str, Any]) -> Any:
    """Long texts are stored once, beside the messages."""
    if isinstance(value, dict):
        return {key: _resolved(item, attachments) for key, item in value.items()}
    if isinstance(value, list):
        return [_resolved(item, attachments) for item in value]
    is_reference = isinstance(value, str) and value.startswith(_ATTACHMENT)
    return attachments.get(value.removeprefix(_ATTACHMENT), value) if is_reference else value
