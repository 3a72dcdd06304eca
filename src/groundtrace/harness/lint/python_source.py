"""The prompts in Python source. The source is parsed, never run."""

import ast
import re
import warnings
from collections.abc import Iterator

from groundtrace.errors import InputError
from groundtrace.harness.lint.prompt import AUTHOR_ROLES, Part, Prompt, SourceText, joined, name_parts, names_a_prompt

Parts = tuple[Part, ...]

# These give back their text with at most its spacing or fields changed.
PASS_THROUGH = frozenset({"format", "format_map", "strip", "lstrip", "rstrip", "dedent", "cleandoc"})
# What these are given is meant for people.
FOR_PEOPLE = frozenset(
    {"print", "input", "echo", "debug", "info", "warning", "warn", "error", "exception", "add_argument", "option"}
)
MESSAGE_CLASS = re.compile(r"(?:System|Developer|Human|User)Message")
MAX_PARTS = 2000
# A shorter string does not make a prompt of what it is put into, whatever it is called.
MIN_WORDS = 4


def python_prompts(source: SourceText, path: str) -> list[Prompt]:
    reader = _Reader(source)
    try:
        with warnings.catch_warnings(action="ignore"):
            reader.visit(ast.parse(source.text))
    except SyntaxError as error:
        raise InputError(f"not Python that this interpreter can parse: {error.msg}", path, error.lineno) from None
    except (ValueError, RecursionError, MemoryError):
        raise InputError(
            "not Python that this interpreter can parse: it is binary or nested too deeply", path
        ) from None
    return reader.prompts()


class _Reader(ast.NodeVisitor):
    def __init__(self, source: SourceText) -> None:
        self._source = source
        self._names: dict[str, Parts] = {}
        self._for_people: set[Parts] = set()
        self._found: dict[Parts, Prompt] = {}

    def prompts(self) -> list[Prompt]:
        """A string that goes into a longer prompt is judged only as part of it."""
        holders: dict[Part, list[Parts]] = {}
        for parts in self._found:
            for part in filter(lambda part: part.written, set(parts)):
                holders.setdefault(part, []).append(parts)
        for parts in sorted(self._found, key=len):
            own = {part for part in parts if part.written}
            wholes = [whole for whole in holders[min(own)] if len(whole) > len(parts) and own <= set(whole)]
            for whole in wholes:
                piece = self._found[parts]
                self._add(whole, piece.is_declared and len(piece.text.split()) >= MIN_WORDS, piece.has_tools)
            if wholes:
                del self._found[parts]
        return [prompt for parts, prompt in self._found.items() if prompt.is_declared or parts not in self._for_people]

    def visit(self, node: ast.AST) -> None:
        is_output = isinstance(node, ast.Call) and _last_name(node.func) in FOR_PEOPLE
        if isinstance(node, ast.Raise | ast.Assert) or (is_output and not any(map(_is_model_call, ast.walk(node)))):
            self._for_people |= {self._text(name) for name in ast.walk(node) if isinstance(name, ast.Name)}
            return
        if isinstance(node, ast.Expr) and self._text(node.value):
            return
        if isinstance(node, ast.expr) and not isinstance(node, ast.Name) and (parts := self._text(node)):
            self._add(parts)
        elif isinstance(node, ast.expr) and (parts := self._messages(node)):
            self._add(parts, is_declared=True)
        else:
            super().visit(node)

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        outer = dict(self._names)
        for argument in (*node.args.args, *node.args.kwonlyargs):
            self._names.pop(argument.arg, None)
        self.generic_visit(node)
        for last in node.body[-1:]:
            if isinstance(last, ast.Return) and last.value and names_a_prompt(node.name):
                self._add(self._text(last.value), is_declared=True)
        self._names = outer

    def visit_AsyncFunctionDef(self, node: ast.AsyncFunctionDef) -> None:
        self.visit_FunctionDef(node)

    def visit_Assign(self, node: ast.Assign) -> None:
        self._assign(node.targets[0], node.value)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self._assign(node.target, node.value)

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        self._assign(node.target, ast.BinOp(node.target, node.op, node.value))

    def visit_Dict(self, node: ast.Dict) -> None:
        self._fields(_entries(node))
        self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> None:
        self._fields({keyword.arg: keyword.value for keyword in node.keywords if keyword.arg})
        if "prompt" in name_parts(ast.unparse(node.func)[-80:]) and node.args:
            self._add(self._text(node.args[0]), is_declared=True)
        self.generic_visit(node)

    def visit_keyword(self, node: ast.keyword) -> None:
        if node.arg != "help":
            self.visit(node.value)

    def _assign(self, target: ast.expr, value: ast.expr) -> None:
        name = _last_name(target)
        self.visit(value)
        self._names[name] = self._text(value)
        self._add(self._names[name], names_a_prompt(name))

    def _fields(self, fields: dict[str, ast.expr]) -> None:
        """One call's or one dictionary's prompts go to the model together, if they differ in role."""
        tools = fields.get("tools")
        has_tools = bool(tools and getattr(tools, "elts", True) and not isinstance(tools, ast.Constant))
        texts = {
            name: self._text(value) or self._lines(value) for name, value in fields.items() if names_a_prompt(name)
        }
        for parts in texts.values():
            self._add(parts, True, has_tools)
        if "messages" in fields:
            pieces = [*texts.values(), self._messages(fields["messages"])]
            self._add(joined(filter(None, pieces)), True, has_tools)

    def _add(self, parts: Parts, is_declared: bool = False, has_tools: bool = False) -> None:
        if any(part.written for part in parts):
            known = self._found.get(parts, Prompt(parts, False))
            self._found[parts] = Prompt(parts, is_declared or known.is_declared, has_tools or known.has_tools)

    def _text(self, node: ast.expr) -> Parts:
        """The string that an expression builds, with `{name}` for what is not known; empty if it builds none."""
        parts = self._built(node)
        return parts[:MAX_PARTS] if any(part.written for part in parts) else ()

    def _built(self, node: ast.expr) -> Parts:
        match node:
            case ast.Constant(value=str(text)):
                return (Part(text, self._span(node)),)
            case ast.Name() | ast.Attribute():
                return self._names.get(_last_name(node), ())
            case ast.JoinedStr():
                return self._formatted(node)
            case ast.BinOp(op=ast.Add()):
                return self._or_field(node.left) + self._or_field(node.right)
            case ast.BinOp(op=ast.Mod()):
                return self._text(node.left)
            case ast.Call(func=ast.Attribute(attr="join", value=ast.Constant(value=str(separator))), args=[items]):
                return self._lines(items, separator)
            case ast.Call(func=function, args=arguments) if _last_name(function) in PASS_THROUGH:
                own = self._text(function.value) if isinstance(function, ast.Attribute) else ()
                return own or (self._text(arguments[0]) if arguments else ())
        return ()

    def _formatted(self, node: ast.JoinedStr) -> Parts:
        # Before Python 3.12 the pieces of an f-string have no places of their own, so it is aligned as a whole.
        fields = [value.value for value in node.values if isinstance(value, ast.FormattedValue)]
        text = "".join(
            _field(value.value) if isinstance(value, ast.FormattedValue) else str(getattr(value, "value", ""))
            for value in node.values
        )
        return joined([(Part(text, self._span(node)),), *filter(None, map(self._text, fields))])

    def _or_field(self, node: ast.expr) -> Parts:
        return self._text(node) or (Part(_field(node)),)

    def _lines(self, node: ast.expr, separator: str = "\n") -> Parts:
        return joined(map(self._or_field, node.elts), separator) if isinstance(node, ast.List | ast.Tuple) else ()

    def _messages(self, node: ast.expr) -> Parts:
        """What the author wrote in a list of chat messages, or in one."""
        messages = node.elts if isinstance(node, ast.List) else [node]
        return joined(filter(None, (self._text(content) for message in messages for content in _contents(message))))

    def _span(self, node: ast.expr) -> tuple[int, int]:
        def place(line: int, byte: int) -> int:
            start = self._source.start_of(line)
            return start + len(self._source.text[start : start + byte].encode()[:byte].decode(errors="ignore"))

        return place(node.lineno, node.col_offset), place(node.end_lineno or node.lineno, node.end_col_offset or 0)


def _contents(message: ast.expr) -> Iterator[ast.expr]:
    match message:
        case ast.Dict() if getattr((entries := _entries(message)).get("role"), "value", None) in AUTHOR_ROLES:
            yield from filter(None, [entries.get("content")])
        case ast.Tuple(elts=[ast.Constant(value=role), content]) if role in AUTHOR_ROLES:
            yield content
        case ast.Call() if MESSAGE_CLASS.search(ast.unparse(message.func)):
            yield from [*message.args, *(keyword.value for keyword in message.keywords)][:1]


def _is_model_call(node: ast.AST) -> bool:
    return isinstance(node, ast.keyword) and (node.arg == "model" or node.arg == "messages")


def _entries(node: ast.Dict) -> dict[str, ast.expr]:
    pairs = zip(node.keys, node.values, strict=True)
    return {str(key.value): value for key, value in pairs if isinstance(key, ast.Constant)}


def _last_name(node: ast.expr) -> str:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


def _field(node: ast.expr) -> str:
    """`{records}` for `json.dumps(records)`: the name says what goes there."""
    while isinstance(node, ast.Call | ast.Subscript):
        node = node.value if isinstance(node, ast.Subscript) else node.args[0] if node.args else node.func
    return f"{{{_last_name(node)}}}"
