"""XML, as nested dicts and lists."""

from typing import TYPE_CHECKING, Any

from groundtrace.decoding.nodes import NOT_DECODED

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element


def decode_xml(text: str) -> Any:
    # Entities can expand without bound, and data has no need of them.
    if not (text.startswith("<") and text.endswith(">")) or "<!ENTITY" in text:
        return NOT_DECODED
    from xml.etree import ElementTree

    body = text.partition("?>")[2] if text.startswith("<?xml") else text
    try:
        return _plain(ElementTree.fromstring(f"<root>{body}</root>"))
    except (ElementTree.ParseError, ValueError, RecursionError):
        return NOT_DECODED


def _plain(element: "Element") -> Any:
    text = " ".join(filter(None, (part.strip() for part in (element.text or "", *(c.tail or "" for c in element)))))
    if not len(element) and not element.attrib:
        return text or None
    children: dict[str, list[Any]] = {}
    for child in element:
        children.setdefault(child.tag.rpartition("}")[2], []).append(_plain(child))
    fields: dict[str, Any] = {name.rpartition("}")[2]: value for name, value in element.attrib.items()}
    fields |= {tag: items if len(items) > 1 else items[0] for tag, items in children.items()}
    return fields | {element.tag.rpartition("}")[2]: text} if text else fields
