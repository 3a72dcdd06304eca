"""From a conversation to requests: one if it fits the model, else one for each run of turns."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

from groundtrace.conversation import Conversation
from groundtrace.findings import Finding
from groundtrace.judges.quoting import fence
from groundtrace.judges.replies import excerpt
from groundtrace.judges.retrieval import Index, terms
from groundtrace.judges.tokens import size
from groundtrace.judges.transcript import Block, Context, blocks_of

_PIECE_CHARACTERS = 1000
_LEFT_OUT = "\n[… left out …]\n"
_PARTIAL = "The conversation is too long to show whole. Some messages and parts of messages are left out."


@dataclass(frozen=True)
class Question:
    """One request. `prompt` is None if the messages to judge do not fit even alone."""

    prompt: str | None
    judged: tuple[int, ...]
    findings: tuple[Finding, ...]
    """In the order of their numbers, from 1."""
    left_out: tuple[Block, ...] = ()
    """The pieces of earlier blocks that the prompt lacks."""


class Case:
    """A conversation with the rules' findings. `standard` adds to the instructions."""

    def __init__(
        self, conversation: Conversation, findings: Sequence[Finding] = (), context: Context = (), standard: str = ""
    ) -> None:
        self.conversation, self.blocks = conversation, blocks_of(conversation, context)
        self._standard = standard
        self._findings: defaultdict[int, list[Finding]] = defaultdict(list)
        for finding in findings:
            if finding.severity != "note":
                self._findings[finding.message].append(finding)

    def agents_messages(self, start: int = 0) -> list[int]:
        """Those from `start` on that say or call anything."""
        own = (block.message for block in self.blocks if block.kind in ("reply", "call"))
        return list(dict.fromkeys(index for index in own if index is not None and index >= start))

    def questions(self, judged: Sequence[int], room: int) -> list[Question]:
        """The requests that judge these messages, each of at most `room` bytes."""
        if not judged:
            return []
        shown = [block.shown() for block in self.blocks if block.is_before(judged[-1] + 1)]
        whole = "\n".join([*shown, self._task(judged)])
        if size(whole) <= room:
            return [Question(whole, tuple(judged), self._findings_on(judged))]
        # A third of the room is kept for the evidence of earlier turns.
        return [self._selective(run, room) for run in self._runs(judged, room * 2 // 3)]

    def _findings_on(self, judged: Sequence[int]) -> tuple[Finding, ...]:
        return tuple(finding for index in judged for finding in self._findings.get(index, ()))

    def _task(self, judged: Sequence[int]) -> str:
        listed = [
            f'{number}. Message {finding.message}, {finding.rule}, "{excerpt(finding.text, 200)}": '
            f"{excerpt(finding.summary, 400)}"
            for number, finding in enumerate(self._findings_on(judged), 1)
        ]
        findings = fence("The rules' findings", "\n".join(listed)) if listed else "The rules have no findings."
        task = f"Judge these assistant messages: {', '.join(map(str, judged))}."
        return "\n".join(filter(None, [findings, self._standard, task]))

    def _runs(self, judged: Sequence[int], room: int) -> Iterator[list[int]]:
        """Whole turns, as many as fit. A turn that is too long for that is cut between messages."""
        run: list[int] = []
        used = 0
        for _, group in groupby(judged, self._turn_of.__getitem__):
            turn = list(group)
            is_short = sum(self._steps[index] for index in turn) <= room
            for part in [turn] if is_short else [[index] for index in turn]:
                cost = sum(self._steps[index] for index in part)
                if run and used + cost > room:
                    yield run
                    run, used = [], 0
                run, used = run + part, used + cost
        yield run

    def _selective(self, judged: Sequence[int], room: int) -> Question:
        """The messages to judge, their question, and as much as fits of the rest, the closest in wording first."""
        task, wanted = self._task(judged), set(judged)
        own = {n: block for n, block in enumerate(self.blocks) if block.message in wanted}
        room -= size("\n".join([_PARTIAL, task, *(block.shown() for block in own.values())]))
        if room < 0:
            return Question(None, tuple(judged), self._findings_on(judged))
        turn = self._turn_of[judged[0]]

        def urgency(piece: int) -> int:
            message = self._pieces[piece][1].message
            return 0 if message == turn else 1 if message is not None and message > turn else 2

        ranked = [
            piece
            for piece in self._index.ranked("\n".join(block.text for block in own.values()))
            if self._pieces[piece][0] not in own and self._pieces[piece][1].is_before(judged[-1])
        ]
        # The best matches come before the turn's own results, so that a huge result cannot crowd out a policy.
        chosen: set[int] = set()
        opened: set[int] = set()
        for piece in dict.fromkeys([*ranked[:3], *sorted(ranked, key=urgency)]):
            owner, block = self._pieces[piece]
            cost = size(block.text + _LEFT_OUT) + (0 if owner in opened else size(block.shown(_LEFT_OUT * 2)))
            if cost <= room:
                room -= cost
                chosen.add(piece)
                opened.add(owner)
        shown = []
        for owner, pieces in groupby(range(len(self._pieces)), lambda piece: self._pieces[piece][0]):
            if owner in own:
                shown.append(own[owner].shown())
            elif owner in opened:
                stretches = groupby(pieces, chosen.__contains__)
                texts = [
                    "".join(self._pieces[n][1].text for n in run) if kept else _LEFT_OUT for kept, run in stretches
                ]
                shown.append(self.blocks[owner].shown("".join(texts)))
        left_out = tuple(self._pieces[piece][1] for piece in sorted(set(ranked) - chosen))
        prompt = "\n".join([*shown, *[_PARTIAL] * bool(left_out), task])
        return Question(prompt, tuple(judged), self._findings_on(judged), left_out)

    @cached_property
    def _turn_of(self) -> list[int]:
        """For each message, the user's message that began its turn."""
        starts: list[int] = []
        for index, message in enumerate(self.conversation.messages):
            starts.append(index if message.role == "user" or not starts else starts[-1])
        return starts

    @cached_property
    def _steps(self) -> dict[int, int]:
        """For each of the agent's messages, its size with its findings and all that came since the one before."""
        steps: dict[int, int] = {}
        since = 0
        for block in self.blocks:
            if block.message is None or self.conversation.messages[block.message].role == "system":
                continue
            since += size(block.shown())
            if block.kind in ("reply", "call"):
                steps[block.message] = steps.get(block.message, size(self._task([block.message]))) + since
                since = 0
        return steps

    @cached_property
    def _pieces(self) -> list[tuple[int, Block]]:
        """Each block in pieces, after its position."""
        return [
            (owner, replace(block, text=text)) for owner, block in enumerate(self.blocks) for text in _cut(block.text)
        ]

    @cached_property
    def _index(self) -> Index:
        return Index(terms(block.text) for _, block in self._pieces)


def _cut(text: str) -> Iterator[str]:
    """At the end of a line or a record where one is near, so that a value stays with its key."""
    start = 0
    while len(text) - start > _PIECE_CHARACTERS:
        earliest, latest = start + _PIECE_CHARACTERS // 2, start + _PIECE_CHARACTERS
        ends = (text.rfind(mark, earliest, latest) + 1 for mark in ("\n", "}", ". ", " "))
        end = next(filter(None, ends), latest)
        yield text[start:end]
        start = end
    yield text[start:]
