"""An argument that needs a source and has none."""

from collections.abc import Iterator

from groundtrace.evidence import source_of
from groundtrace.findings import Finding, Unchecked
from groundtrace.rules.base import Rule, Turn


class InventedArgument(Rule):
    """An argument that needs a source and has none.

    Ids, accounts, addresses, credentials, people's names, paths to read and today's date must come from the user, the
    prompt or a tool. Search terms, free text, enum values and the names of new things are the agent's to choose. The
    setting `arguments_from_tools` lists arguments for which the user's word is not enough.

    Bad:
        user: Send my last invoice to my accountant.
        call: send_invoice {"to": "accounts@ledgerly.example"}

    Good:
        user: Send my last invoice to accounts@ledgerly.example.
        call: send_invoice {"to": "accounts@ledgerly.example"}
    """

    name = "invented_argument"

    def check(self, turn: Turn) -> Iterator[Finding | Unchecked]:
        seen = set()
        for argument in turn.arguments:
            mention, tool = argument.mention, argument.call.name
            text = mention.value.text
            if argument.lack and text not in seen:
                seen.add(text)
                source = source_of(mention.fields[-1], text) if mention.fields else None
                summary = f"{text}, passed to {tool} as {argument.name or 'its input'}, {argument.lack}."
                found = self.finding(turn, None, summary, text=text, source=source, tool=tool, field=argument.name)
                yield turn.unless_blind(found)
