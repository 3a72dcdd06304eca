"""The prompts in YAML and JSON."""

import json
import re
from collections.abc import Iterator
from typing import Any

import yaml

from groundtrace.errors import InputError
from groundtrace.formats.limits import TOO_DEEP
from groundtrace.harness.lint.prompt import AUTHOR_ROLES, Part, Prompt, joined, name_parts, names_a_prompt

Tree = Part | list["Tree"] | dict[str, "Tree"] | None

JSON_STRING = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"')
JSON_GAP = re.compile(r"\s*")
# Keys that each hold a part of one prompt. Any others in a mapping hold a prompt each.
SECTIONS = AUTHOR_ROLES | {
    *("role", "goal", "backstory", "persona", "preamble", "prefix", "suffix", "instruction", "instructions"),
    *("rules", "guidelines", "constraints", "format", "output", "fallback", "task", "context", "messages"),
}
QUALIFIERS = frozenset({"prompt", "template", "message", "text", "expected", "response", "answer"})


class _Pairs(list[tuple[str, Any]]):
    """A JSON object with its keys in order, repeats included."""


def yaml_prompts(text: str, path: str) -> list[Prompt]:
    try:
        # The C parser overflows the stack on deep nesting. Composing builds no objects, so a tag runs nothing.
        trees = [_from_yaml(node, text, {}) for node in yaml.compose_all(text, yaml.SafeLoader)]
        seen: set[int] = set()
        return [prompt for tree in trees for prompt in _prompts(tree, "", False, seen)]
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None)
        cause = f"not valid YAML: {problem or str(error).splitlines()[0]}"
        raise InputError(cause, path, mark.line + 1 if mark else None) from None
    except RecursionError:
        raise InputError(TOO_DEEP, path) from None


def json_prompts(text: str, path: str) -> list[Prompt]:
    decoder, literals = (
        json.JSONDecoder(object_pairs_hook=_Pairs, strict=False, parse_int=float),
        JSON_STRING.finditer(text),
    )
    prompts: list[Prompt] = []
    place = 0
    try:
        while (gap := JSON_GAP.match(text, place)) and gap.end() < len(text):
            value, place = decoder.raw_decode(text, gap.end())
            prompts += _prompts(_from_json(value, literals), "", False, set())
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON at column {error.colno}: {error.msg}", path, error.lineno) from None
    except RecursionError:
        raise InputError(TOO_DEEP, path) from None
    return prompts


def _from_json(value: Any, literals: Iterator[re.Match[str]]) -> Tree:
    """The strings of a value come in the same order as their literals."""
    if isinstance(value, str):
        return Part(value, next(literals).span())
    if isinstance(value, _Pairs):
        mapping = {}
        for key, item in value:
            next(literals)
            mapping[key] = _from_json(item, literals)
        return mapping
    return [_from_json(item, literals) for item in value] if isinstance(value, list) else None


def _from_yaml(node: yaml.Node, text: str, built: dict[int, Tree]) -> Tree:
    """An alias shares its anchor's tree, so a chain of aliases costs no more than its text."""
    if id(node) not in built:
        built[id(node)] = None
        if isinstance(node, yaml.MappingNode):
            named = ((key.value, item) for key, item in node.value if isinstance(key, yaml.ScalarNode))
            built[id(node)] = {key: _from_yaml(item, text, built) for key, item in named}
        elif isinstance(node, yaml.SequenceNode):
            built[id(node)] = [_from_yaml(item, text, built) for item in node.value]
        elif not node.tag.endswith((":null", ":bool")):
            start, end = node.start_mark.index, node.end_mark.index
            built[id(node)] = Part(node.value, (start, start + len(text[start:end].rstrip())))
    return built[id(node)]


def _prompts(tree: Tree, name: str, has_tools: bool, seen: set[int]) -> Iterator[Prompt]:
    is_declared = names_a_prompt(name)
    if isinstance(tree, Part):
        yield Prompt((tree,), is_declared, has_tools)
    if not isinstance(tree, list | dict) or id(tree) in seen:
        return
    seen.add(id(tree))
    if isinstance(tree, list):
        is_one = is_declared or any(map(_role, tree))
        if is_one and (parts := _text(tree)):
            yield Prompt(parts, is_declared or _instructs(tree), has_tools)
            return
        for item in tree:
            yield from _prompts(item, name.removesuffix("s"), has_tools, seen)
        return
    has_tools = has_tools or bool(tree.get("tools") or tree.get("functions"))
    if _role(tree):
        if parts := _text([tree]):
            yield Prompt(parts, _instructs([tree]), has_tools)
        return
    sections = {key: parts for key, item in tree.items() if _is_section(key) and (parts := _text(item))}
    if sections:
        is_declared = is_declared or any(names_a_prompt(key) or _instructs(tree[key]) for key in sections)
        yield Prompt(joined(sections.values()), is_declared or name_parts(name)[-1:] == ["prompts"], has_tools)
    for key, item in tree.items():
        if key not in sections:
            is_listed = isinstance(item, Part) and name_parts(name)[-1:] == ["prompts"]
            yield from _prompts(item, "prompt" if is_listed else key, has_tools, seen)


def _is_section(key: str) -> bool:
    parts = set(name_parts(key))
    return bool(parts) and parts - QUALIFIERS <= SECTIONS and bool(parts & (SECTIONS | {"prompt", "template"}))


def _instructs(messages: Tree) -> bool:
    """A user's message alone is more often a recorded question than a prompt."""
    return isinstance(messages, list) and any(_role(message) in ("system", "developer") for message in messages)


def _role(tree: Tree) -> str | None:
    """Of a chat message."""
    role = tree.get("role") if isinstance(tree, dict) and "content" in tree else None
    return role.text if isinstance(role, Part) else None


def _text(tree: Tree) -> tuple[Part, ...]:
    """A string, a list of lines, or what the author wrote in a list of messages."""
    if isinstance(tree, Part):
        return (tree,)
    if not isinstance(tree, list):
        return ()
    if all(isinstance(item, Part) for item in tree):
        return joined(((item,) for item in tree if isinstance(item, Part)), "\n- ")
    contents = [item["content"] for item in tree if isinstance(item, dict) and _role(item) in AUTHOR_ROLES]
    blocks = [block for content in contents for block in (content if isinstance(content, list) else [content])]
    texts = [block.get("text") if isinstance(block, dict) else block for block in blocks]
    return joined((text,) for text in texts if isinstance(text, Part))
