"""What a provider looked up by itself: its own tools' results, grounding and citations."""

import re
from typing import Any

from msgspec.structs import replace

from groundtrace.conversation import Message, Origin
from groundtrace.formats.gaps import CITED, RESULT_ON_SERVER, missing
from groundtrace.formats.messages.results import result
from groundtrace.formats.shapes import Fields, dig, fields, first, items, keyword, label, to_text, unpacked

_WEB_SEARCH = re.compile(r"(?:web|google|x)_?search|maps", re.IGNORECASE)
# A result with no other field says where the provider looked, and not what it read there.
_POINTER_KEYS = {
    *("type", "kind", "id", "status", "action", "query", "queries", "sources", "results", "score", "snippet"),
    *("url", "uri", "title", "domain", "pageage", "fileid", "filename", "searchsuggestions"),
    *("urlmetadata", "retrievedurl", "urlretrievalstatus"),
}
_OUTSIDE_CITATIONS = ("url_citation", "file_citation", "web_search_result_location")
_HOLDERS = ("responsemetadata", "additionalkwargs", "providerspecificfields", "context")
_SIGNS = {
    *("groundingmetadata", "vertexaigroundingmetadata", "urlcontextmetadata", "vertexaiurlcontextmetadata"),
    *("annotations", "citations", "searchresults", "allretrieveddocuments", *_HOLDERS),
}


def provider_result(content: Any, call_id: Any, tool: Any, failed: bool = False) -> Message:
    """The result of a tool that the provider ran, of which the log often holds only a summary."""
    if content is None and not failed:
        return Message("context", call_id=label(call_id), tool=label(tool), gap=RESULT_ON_SERVER)
    message = result(content, call_id, tool, failed)
    is_summary = _WEB_SEARCH.search(message.tool or "") or _only_points(unpacked(content))
    return replace(message, gap=RESULT_ON_SERVER) if is_summary and not (failed or message.gap) else message


def cites_outside(part: Fields) -> bool:
    """Whether a text cites pages or stored files, as opposed to documents of the conversation."""
    for note in map(fields, items(part.get("annotations")) + items(part.get("citations"))):
        sources = [note, *map(fields, items(note.get("sources")))]
        if keyword(note.get("type")) in _OUTSIDE_CITATIONS or "urlcitation" in note:
            return True
        if any("url" in source or "documentid" in source for source in sources):
            return True
    return False


def read_sources(reply: Fields, origin: Origin | None) -> list[Message]:
    """The evidence that is noted beside a reply. It belongs before the reply."""
    if _SIGNS.isdisjoint(reply):
        return []
    holders = [reply, *(fields(unpacked(reply[name])) for name in _HOLDERS if name in reply)]
    found = [message for holder in holders for message in _noted(holder)]
    return [replace(message, origin=origin) for message in dict.fromkeys(found)]


def _noted(holder: Fields) -> list[Message]:
    found = []
    for grounding in map(fields, items(first(holder, "groundingmetadata", "vertexaigroundingmetadata"))):
        found += _grounding(grounding)
    fetched = items(first(holder, "urlcontextmetadata", "vertexaiurlcontextmetadata"))
    if any(dig(one, "urlmetadata") for one in fetched) or holder.get("searchresults"):
        found.append(missing(RESULT_ON_SERVER))
    # Azure gives the passages themselves, and Perplexity only their addresses.
    cited = items(holder.get("allretrieveddocuments") or holder.get("citations"))
    passages = [one for one in map(fields, cited) if isinstance(one.get("content"), str)]
    found += [_document(one["content"], first(one, "title", "filepath")) for one in passages]
    if len(passages) < len(cited) or cites_outside({"annotations": holder.get("annotations")}):
        found.append(missing(CITED))
    return found


def _grounding(metadata: Fields) -> list[Message]:
    chunks = [fields(dig(chunk, "retrievedcontext")) for chunk in items(metadata.get("groundingchunks"))]
    documents = [_document(chunk["text"], chunk.get("title")) for chunk in chunks if chunk.get("text")]
    searched = metadata.get("websearchqueries") or metadata.get("imagesearchqueries")
    return [*documents, missing(RESULT_ON_SERVER)] if searched or len(documents) < len(chunks) else documents


def _document(text: Any, title: Any) -> Message:
    return Message("context", to_text(text), tool=label(title))


def _only_points(content: Any, depth: int = 4) -> bool:
    if isinstance(content, list):
        return bool(content) and depth > 0 and all(_only_points(item, depth - 1) for item in content)
    body = fields(content)
    if not body or not body.keys() <= _POINTER_KEYS:
        return False
    return all(_only_points(body[name], depth - 1) for name in ("results",) if name in body)
