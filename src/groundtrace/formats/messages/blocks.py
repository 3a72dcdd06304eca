"""Parts that hold content, as opposed to calls and results: text, documents and media."""

from typing import Any

from groundtrace.formats.gaps import ENCRYPTED, NOT_RECORDED
from groundtrace.formats.pieces import Gap
from groundtrace.formats.shapes import Fields, fields, first, items, keyword, to_text

_TEXT_TYPES = ("text", "input_text", "output_text", "refusal", "text_plain")
_MEDIA = {
    **dict.fromkeys(("image", "image_url", "input_image", "computer_screenshot"), "an image"),
    **dict.fromkeys(("audio", "input_audio", "audio_url"), "audio"),
    **dict.fromkeys(("video", "video_url"), "a video"),
    **dict.fromkeys(("file", "input_file", "document", "document_url", "container_upload"), "an attached file"),
    **dict.fromkeys(("blob", "uri", "binary", "media", "inlinedata", "filedata"), "an attached file"),
}
_PAYLOADS = {"data", "source", "imageurl", "image", "inputaudio", "file", "fileid", "filedata", "base64", "resource"}
_BLOCK_KEYS = _PAYLOADS | {
    *("type", "text", "json", "annotations", "citations", "cachecontrol", "meta", "_meta", "mimetype", "mediatype"),
    *("detail", "filename", "extras", "sourcetype", "document", "video"),
}


def read_block(block: Fields) -> str | Gap | None:
    """None if it is no such part."""
    kind = keyword(first(block, "type", "partkind", "kind"))
    if kind in _TEXT_TYPES or (not kind and "text" in block):
        text = first(block, "text", "content", "refusal")
        return Gap(NOT_RECORDED) if text is None else to_text(fields(text).get("value", text))
    if "json" in block and kind in ("", "json"):
        return to_text(block["json"])
    if "encryptedcontent" in block:
        return Gap(ENCRYPTED)
    if kind == "resource":
        text = fields(block.get("resource")).get("text")
        return Gap("an attached file") if text is None else to_text(text)
    if kind == "resource_link":
        return to_text({key: value for key, value in block.items() if key in ("uri", "name", "description")})
    if kind in ("search_result", "web_fetch_result"):
        return _titled(first(block, "source", "url"), block.get("title"), block.get("content"))
    if "guardcontent" in block:
        return read_block(fields(fields(block["guardcontent"]).get("text")))
    kind = kind or next((key for key in block if key in _MEDIA), "")
    return _attachment(kind, fields(block.get(kind)) or block) if kind in _MEDIA else None


def is_block(block: Fields) -> bool:
    """Stricter than `read_block`, for inside a result, where `{"type": "file", "size": 3}` is a tool's own data."""
    kind = keyword(block.get("type"))
    if kind in ("search_result", "resource_link", "web_fetch_result"):
        return "uri" in block or isinstance(block.get("content"), list | dict)
    if "encryptedcontent" in block:
        return bool(kind)
    if not kind:
        return len(block) == 1 and ("text" in block or "json" in block or "source" in fields(first(block, *_MEDIA)))
    # LangChain numbers its blocks.
    keys = block.keys() - ({"id"} if keyword(block.get("id")).startswith("lc_") else set())
    if kind in _TEXT_TYPES:
        return isinstance(block.get("text"), str) and keys <= _BLOCK_KEYS
    return (kind in _MEDIA or kind == "resource") and keys <= _BLOCK_KEYS and bool(keys & _PAYLOADS)


def _attachment(kind: str, body: Fields) -> str | Gap:
    source = fields(body.get("source"))
    text = source.get("data") if keyword(source.get("type")) == "text" else first(source, "text", "content")
    if text is not None:
        return _titled(first(body, "title", "name"), body.get("context"), text)
    is_image = keyword(first(body, "mimetype", "mediatype", "modality")).startswith("image")
    return Gap("an image" if is_image else _MEDIA[kind])


def _titled(name: Any, title: Any, content: Any) -> str | Gap:
    lines = [to_text(line) for line in (name, title) if line]
    for part in items(content):
        piece = part if isinstance(part, str) else read_block(fields(part))
        if isinstance(piece, Gap):
            return piece
        lines.append(to_text(part) if piece is None else piece)
    return "\n".join(lines)
