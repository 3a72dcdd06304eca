"""The prompt in a text, Markdown or Jinja file."""

import re
from pathlib import PurePath

from groundtrace.harness.lint.prompt import Part, Prompt, blanked, name_parts

TEMPLATE_SUFFIXES = (".j2", ".jinja", ".jinja2", ".prompt", ".prompty", ".tmpl")
PROMPT_PATH_WORDS = frozenset({"prompt", "prompts", "prompty", "system", "instructions"})
FRONT_MATTER = re.compile(r"\A---\n(?=[\w-]+:).*?\n---\n", re.DOTALL)
LISTS_TOOLS = re.compile(r"^tools:(?![ \t]*\[\])", re.MULTILINE)
COMMENT = re.compile(r"\{#(?:(?!\{#).)*?#\}|<!--(?:(?!<!--).)*?-->", re.DOTALL)
LICENCE = re.compile(r"\b(?:Copyright|Licen[cs]e)\b")


def text_prompt(text: str, path: str, was_named: bool) -> Prompt:
    """A file that was only found in a folder must be plain text, be named as a prompt, or read like one."""
    settings = FRONT_MATTER.match(text)
    has_tools = bool(settings and LISTS_TOOLS.search(settings[0]))
    is_plain = path.lower().endswith(".txt") and not LICENCE.search(text, 0, 300)
    is_called_prompt = not PROMPT_PATH_WORDS.isdisjoint(name_parts(" ".join(PurePath(path).parts[-2:])))
    part = Part(blanked(COMMENT, blanked(FRONT_MATTER, text)), (0, len(text)))
    return Prompt((part,), was_named or is_plain or is_called_prompt, has_tools)
