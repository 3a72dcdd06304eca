"""Claude Code's session files and its `stream-json` output."""

from collections.abc import Iterator

from msgspec import Struct, field
from msgspec.structs import replace

from groundtrace.conversation import Conversation, Message, Origin
from groundtrace.errors import InputError
from groundtrace.formats.base import Item, Record
from groundtrace.formats.gaps import COMPACTED, NOT_RECORDED, UNREADABLE_LINE, missing, unknown_part
from groundtrace.formats.messages import read_one
from groundtrace.formats.messages.results import result
from groundtrace.formats.pieces import append_to_turn, with_tool_names
from groundtrace.formats.place import Place
from groundtrace.formats.shapes import Fields, dig, fields, first, is_true, keyword, label, to_text

_NOT_A_MODEL = "<synthetic>"
_EARLIER_LINES_MISSING = "earlier lines are not in this file"
_BRANCHES_WITH_HISTORY = 50


class _Branch(Struct, eq=False):
    session: str
    agent: str | None
    origin: Origin | None
    messages: list[Message] = field(default_factory=list)
    model: str | None = None
    reply_id: str | None = None
    last_prompt: int = -1
    awaits_prompt: bool = False
    """`stream-json` starts each turn with a line of its own, and does not echo the prompt."""
    inherited: int = 0
    """How many messages it took over from the branch that it left."""
    forked_at: int | None = None
    """Where the user went back to, and so left the rest of this branch."""


def is_line(line: Fields) -> bool:
    if "type" not in line or "role" in line:
        return False
    in_a_session = "sessionid" in line or "uuid" in line
    return in_a_session and (
        "role" in fields(line.get("message")) or ("uuid" in line and "content" not in line) or "subtype" in line
    )


def read(records: list[Record]) -> Iterator[Item]:
    session = _Session({label(dig(value, "uuid")) for value, _ in records})
    for value, place in records:
        try:
            session.add(fields(value), place)
        except InputError as error:
            yield place.error(error)
    yield from session.conversations()


class _Session:
    def __init__(self, all_ids: set[str | None]) -> None:
        self._all_ids = all_ids
        self._branches: list[_Branch] = []
        self._latest: dict[tuple[str, str | None], _Branch] = {}
        self._after: dict[str | None, tuple[_Branch, int]] = {}
        """By a line's id: its branch, and how many messages that had once the line was in."""

    def add(self, line: Fields, place: Place) -> None:
        id = label(line.get("uuid"))
        if id and id in self._after:
            return
        branch = self._branch_for(line, place)
        try:
            self._extend(branch, line, place.origin)
        except InputError:
            branch.messages.append(missing(UNREADABLE_LINE, place.origin))
            raise
        finally:
            if id:
                self._after[id] = branch, len(branch.messages)

    def conversations(self) -> Iterator[Conversation]:
        """Each session as it ended, then its sub-agents and the branches that the user left."""
        numbers: dict[str, int] = {}
        for branch in sorted(self._branches, key=lambda one: (one.agent is not None, one.forked_at is not None)):
            messages, shared = branch.messages, branch.forked_at or 0
            is_main = branch.agent is None and branch.forked_at is None
            if not is_main and not any(message.role == "assistant" for message in messages[shared:]):
                continue
            # What was said before the fork is checked in the branch that went on.
            earlier = [replace(one, text="") if one.role == "assistant" else one for one in messages[:shared]]
            name = branch.session if is_main else f"{branch.session}/{branch.agent or 'branch'}"
            numbers[name] = numbers.get(name, 0) + 1
            id = name if numbers[name] == 1 else f"{name}-{numbers[name]}"
            whole, metadata = with_tool_names(earlier + messages[shared:]), {"sessionId": branch.session}
            yield Conversation(id, whole, (), branch.model, branch.origin, metadata)

    def _branch_for(self, line: Fields, place: Place) -> _Branch:
        parent_id = label(first(line, "parentuuid", "logicalparentuuid"))
        is_side = is_true(line.get("issidechain"))
        agent = label(first(line, "agentid", "parenttooluseid")) or ("agent" if is_side else None)
        if parent_id in self._after:
            branch, length = self._after[parent_id]
            if (branch.agent is None) == (agent is None):
                # Parallel results also hang off earlier lines; only a second prompt from one place is a fork.
                return self._fork(branch, length) if _is_prompt(line) and branch.last_prompt >= length else branch
        key = (label(line.get("sessionid")) or (place.origin and place.origin.file) or "session", agent)
        if key not in self._latest or (agent == "agent" and _is_prompt(line)):
            self._latest[key] = _Branch(key[0], agent, place.origin, _environment(line, place.origin))
            self._branches.append(self._latest[key])
        if parent_id and parent_id not in self._all_ids:
            self._latest[key].messages.append(missing(_EARLIER_LINES_MISSING, place.origin))
        return self._latest[key]

    def _fork(self, left: _Branch, length: int) -> _Branch:
        has_room = len(self._branches) < _BRANCHES_WITH_HISTORY
        history = left.messages[:length] if has_room else [missing("earlier turns are in another branch", left.origin)]
        branch = _Branch(left.session, left.agent, left.origin, history, left.model, inherited=len(history))
        if (other := self._latest.get((left.session, left.agent))) and other is not left and other.forked_at is None:
            other.forked_at = other.inherited
        if left.forked_at is None:
            left.forked_at = length if has_room else 0
        self._branches.append(branch)
        self._latest[left.session, left.agent] = branch
        return branch

    def _extend(self, branch: _Branch, line: Fields, origin: Origin | None) -> None:
        kind, message = keyword(line["type"]), fields(line.get("message"))
        if is_true(line.get("iscompactsummary")):
            # The summary is the model's own words; what it stands for is above, or else lost.
            if branch.last_prompt < 0:
                branch.messages.append(missing(COMPACTED, origin))
        # A hook's system message, such as a notice of ours that quotes doubted words, is shown to the user alone.
        elif kind == "attachment" and dig(line.get("attachment"), "type") != "hook_system_message":
            branch.messages.append(replace(result(line.get("attachment")), role="context", origin=origin))
        elif kind == "user":
            if _is_prompt(line):
                branch.last_prompt, branch.awaits_prompt = len(branch.messages), False
            branch.messages += read_one(line.get("message"), origin)
        elif kind == "system":
            branch.awaits_prompt = branch.awaits_prompt or line.get("subtype") == "init"
            if line.get("subtype") == "local_command":
                branch.messages.append(replace(result(line.get("content")), role="context", origin=origin))
        elif kind != "assistant":
            branch.messages += [unknown_part(kind, origin)] if "content" in message else []
        elif message.get("model") != _NOT_A_MODEL and not line.get("isapierrormessage"):
            if branch.awaits_prompt:
                branch.awaits_prompt = False
                branch.messages.append(Message("user", gap=NOT_RECORDED, origin=origin))
            reply_id, messages = label(message.get("id")), read_one(line.get("message"), origin)
            if said := [one for one in messages if one.text or one.calls or one.role != "assistant"]:
                if reply_id and reply_id == branch.reply_id:
                    append_to_turn(branch.messages, said)
                else:
                    branch.messages += said
                branch.reply_id, branch.model = reply_id, label(message.get("model")) or branch.model


def _is_prompt(line: Fields) -> bool:
    content = dig(line.get("message"), "content")
    is_result = isinstance(content, list) and any(dig(part, "type") == "tool_result" for part in content)
    return keyword(line["type"]) == "user" and not is_result and not line.get("iscompactsummary")


def _environment(line: Fields, origin: Origin | None) -> list[Message]:
    """The file leaves out the system prompt, which tells the model these."""
    day = (label(line.get("timestamp")) or "")[:10]
    facts = {"Working directory": line.get("cwd"), "Git branch": line.get("gitbranch"), "Today's date": day}
    text = "\n".join(f"{name}: {to_text(value)}" for name, value in facts.items() if value)
    return [Message("system", text, origin=origin)] if text else []
