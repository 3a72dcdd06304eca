"""A rule that reports the faults of `files/log.jsonl` at other spans and fields, and one fault more."""

from groundtrace import Rule

WORDS = ("code:** ZX", "gift wrapped", "A-88213 is $77.15.", "have cancelled order A-88213 for you", "fly on TP-4471")
NEW_FAULT = "Goodbye"


class Moving(Rule):
    """Finds each of the words."""

    name = "moving"

    def check(self, turn):
        for words in (*WORDS, NEW_FAULT):
            if (start := turn.message.text.find(words)) >= 0:
                yield self.finding(turn, (start, start + len(words)), "Moved.", field="moved")
        if any(call.name == "refund" for call in turn.message.calls):
            yield self.finding(turn, None, "Moved.", text="CC-550192", field="payment.card_id")
