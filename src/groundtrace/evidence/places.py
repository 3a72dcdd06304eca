"""Where a field stands in its document, and records in words for a judge."""

import json
import re

from groundtrace.evidence.model import Document, Field, Record
from groundtrace.findings import Passage, Source
from groundtrace.values.words import name_words

_SHOWN = 200


def source_of(field: Field, document: Document, around: str = "") -> Source:
    """`text` is a stretch of the document; of a long one, the part near `around`."""
    record = field.record
    if record.line and not record.parent:
        return Source(document.message, document.tool, *_line_of(field, around))
    name = "" if field.group == "*" else field.group + field.name
    path = f"{record.path}.{name}".strip(".") or "result"
    written = json.dumps(field.value, ensure_ascii=False)
    spellings = "|".join(
        map(re.escape, dict.fromkeys((written[:_SHOWN], repr(field.value)[:_SHOWN], field.text[:_SHOWN])))
    )
    label = rf"""["']?{re.escape(field.name)}["']?[:=] ?""" if name else ""
    start = max(0, document.text.find(record.keys[0].text if record.keys else "") - _SHOWN)
    pattern = re.compile(rf"{label}(?:{spellings})")
    match = len(field.text) <= _SHOWN and (pattern.search(document.text, start) or pattern.search(document.text))
    return Source(document.message, document.tool, path, match[0] if match else _excerpt(field.text, around))


def _line_of(field: Field, around: str) -> tuple[str, str]:
    first = field.record.line or 1
    lines = field.record.content.text.split("\n", first + 200)[first - 1 : first + 199]
    offset = next((offset for offset, line in enumerate(lines) if field.text[:40] in line), 0)
    return f"line {first + offset}", _excerpt(lines[offset].strip() if lines else field.text, around or field.text[:40])


def source_of_result(document: Document, telling: str = "") -> Source:
    """The line of a result that says how it ended."""
    lines = document.text.strip().split("\n")
    if not telling:
        telling = lines[-1] if "Traceback" in document.text else " ".join(lines) if lines[0] in ("{", "[") else lines[0]
    return Source(document.message, document.tool, "result", _excerpt(telling.strip(), ""))


def _excerpt(text: str, around: str) -> str:
    start = max(0, min(text.find(around) - _SHOWN // 2, len(text) - _SHOWN))
    return text[start : start + _SHOWN]


def passage_of(record: Record, document: Document) -> Passage | None:
    """A record's own fields as "name: value" lines, under the keys that it inherits."""
    lines = [
        f"{' '.join(name_words(field.group + field.name))}: {field.text}" if field.name else field.text
        for field in record.fields
        if field.text
    ]
    if not lines:
        return None
    owner = next((key.text for above in record.lineage()[1:] for key in above.keys), "")
    text = "\n".join([f"part of: {owner}", *lines] if owner else lines)
    return Passage(text, Source(document.message, document.tool, record.path or "result", lines[0][:_SHOWN]))
