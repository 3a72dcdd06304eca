"""Parts that hold content, as opposed to calls and results: text, documents and media."""

from typing import Any

from groundtrace.formats.gaps import ENCRYPTED, NOT_RECORDED, UNKNOWN_PART
from groundtrace.formats.pieces import Gap
from groundtrace.formats.shapes import Fields, fields, first, items, keyword, to_text

_TEXT_TYPES = ("text", "input_text", "output_text", "refusal", "text_plain", "text_content", "advisor_result")
_MEDIA = {
    **dict.fromkeys(("image", "image_url", "input_image", "computer_screenshot"), "an image"),
    **dict.fromkeys(("image_data", "image_file_id"), "an image"),
    **dict.fromkeys(("audio", "input_audio", "audio_url"), "audio"),
    **dict.fromkeys(("video", "video_url", "input_video"), "a video"),
    **dict.fromkeys(("file", "input_file", "document", "document_url", "container_upload"), "an attached file"),
    **dict.fromkeys(("file_data", "file_url", "file_id", "file_reference", "uploaded_file"), "an attached file"),
    **dict.fromkeys(("blob", "uri", "binary", "media", "inlinedata", "filedata"), "an attached file"),
}
_PAYLOADS = {
    *("data", "source", "imageurl", "image", "inputaudio", "file", "fileid", "filedata", "fileurl", "base64"),
    "resource",
}
_BLOCK_KEYS = _PAYLOADS | {
    *("type", "text", "json", "annotations", "citations", "cachecontrol", "meta", "_meta", "mimetype", "mediatype"),
    *("detail", "filename", "extras", "sourcetype", "document", "video", "provideroptions", "promptcachebreakpoint"),
}
# Their fields are all that the model is shown.
_PLAIN_TYPES = ("tool_reference", "browser_state")


def read_block(block: Fields) -> str | Gap | None:
    """None if it is no such part."""
    kind = _kind(block)
    if kind in _TEXT_TYPES or (not kind and "text" in block):
        text = first(block, "text", "content", "refusal")
        return Gap(NOT_RECORDED) if text is None else to_text(fields(text).get("value", text))
    if "json" in block and kind in ("", "json"):
        return to_text(block["json"])
    if "encryptedcontent" in block:
        return Gap(ENCRYPTED, _heading(block.get("url"), block.get("title")))
    if kind == "resource":
        text = fields(block.get("resource")).get("text")
        return Gap("an attached file") if text is None else to_text(text)
    if kind == "resource_link":
        return to_text({key: value for key, value in block.items() if key in ("uri", "name", "description")})
    if kind in _PLAIN_TYPES:
        return to_text(block)
    if kind == "structured_content":
        return to_text(block.get("content") or block.get("value"))
    if kind == "speech":
        return to_text(block["transcript"]) if "transcript" in block else Gap("audio")
    if kind in ("search_result", "web_fetch_result") or "searchresult" in block:
        found = fields(block.get("searchresult")) or block
        return _titled(_heading(first(found, "source", "url"), found.get("title")), found.get("content"))
    if "guardcontent" in block:
        guarded = fields(block["guardcontent"])
        return read_block(fields(guarded.get("text")) or guarded)
    kind = kind or next((key for key in block if key in _MEDIA), "")
    return _attachment(kind, fields(block.get(kind)) or block) if kind in _MEDIA else None


def unknown_block(kind: str, value: Any) -> Gap:
    """It may point at more than it holds."""
    return Gap(f"{UNKNOWN_PART} {kind[:40]}", to_text(value))


def is_block(block: Fields) -> bool:
    """Stricter than `read_block`, for inside a result, where `{"type": "file", "size": 3}` is a tool's own data."""
    kind = keyword(block.get("type"))
    if kind in ("search_result", "resource_link", "web_fetch_result"):
        return "uri" in block or isinstance(block.get("content"), list | dict)
    if "encryptedcontent" in block:
        return bool(kind)
    if not kind:
        return _is_untyped_block(block)
    # LangChain numbers its blocks.
    is_numbered = keyword(block.get("id")).startswith("lc_")
    keys = block.keys() - ({"id"} if is_numbered else set())
    if kind in _TEXT_TYPES:
        return isinstance(block.get("text"), str) and keys <= _BLOCK_KEYS
    if kind not in _MEDIA and kind != "resource":
        return False
    if "data" in fields(block.get("source")) or "base64" in block or (is_numbered and "url" in block):
        return True
    if "url" in block:
        return keys - {"url"} <= _BLOCK_KEYS and ("mimetype" in block or "mediatype" in block)
    return keys <= _BLOCK_KEYS and bool(keys & _PAYLOADS)


def _is_untyped_block(block: Fields) -> bool:
    if _kind(block) in _MEDIA:  # Pydantic AI
        return not block.keys().isdisjoint(("mediatype", "forcedownload", "providername"))
    if "inlinedata" in block or "filedata" in block:  # Gemini
        return "mimetype" in fields(first(block, "inlinedata", "filedata"))
    return len(block) == 1 and (
        "text" in block or "json" in block or "source" in fields(first(block, "searchresult", *_MEDIA))
    )


def _kind(block: Fields) -> str:
    return keyword(first(block, "type", "partkind", "kind"))


def _attachment(kind: str, body: Fields) -> str | Gap:
    source = fields(body.get("source"))
    heading = _heading(first(body, "title", "name"), body.get("context"))
    text = source.get("data") if keyword(source.get("type")) == "text" else first(source, "text", "content")
    if text is not None:
        return _titled(heading, text)
    is_image = keyword(first(body, "mimetype", "mediatype", "modality")).startswith("image")
    return Gap("an image" if is_image else _MEDIA[kind], heading)


def _heading(*lines: Any) -> str:
    return "\n".join(to_text(line) for line in lines if line)


def _titled(heading: str, content: Any) -> str | Gap:
    lines, why = [heading], None
    for part in items(content):
        piece = part if isinstance(part, str) else read_block(fields(part))
        if isinstance(piece, Gap):
            why = why or piece.why
            piece = piece.text
        lines.append(to_text(part) if piece is None else piece)
    return Gap(why, _heading(*lines)) if why else _heading(*lines)
