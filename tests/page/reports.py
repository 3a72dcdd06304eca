"""Reports written by hand, so that tests of how a finding is shown or stored do not depend on the rules."""

from msgspec.structs import replace

from groundtrace.conversation import Conversation, Message, ToolCall
from groundtrace.findings import Finding, Report, Source, Unchecked

RECEIPTS = (
    "Order #A-83213 shipped to 9 Elm Row\nOrder #A-88218 shipped to {value}\nOrder #A-88231 shipped to 2 Kiln Way"
)


def lookalike_report(
    id="conv-1", *, value="44 Harrow Lane", tool="receipts", model="model-a", lead="", dimensions=None, **changes
):
    """A reply that gives #A-88218's address for #A-88213. `changes` replace fields of the finding."""
    opening = f"{lead}Order #A-88213 ships to "
    messages = (
        Message("user", "Where is order #A-88213 going?"),
        Message("assistant", calls=(ToolCall(tool, {"query": "A-88213"}, "call-1"),)),
        Message("tool", RECEIPTS.format(value=value), call_id="call-1"),
        Message("assistant", f"{opening}{value}."),
    )
    lookalikes = [{"key": key, "distance": n} for key, n in (("#A-88218", 1), ("#A-83213", 1), ("#A-88231", 2))]
    details = {"key": "#A-88213", "source_key": "#A-88218", "lookalike_count": 3, "closest_distance": 1}
    finding = Finding(
        "wrong_record",
        "error",
        3,
        (len(opening), len(opening) + len(value)),
        value,
        "This value belongs to the look-alike #A-88218.",
        f"print-{id}",
        Source(2, tool, "line 2", f"Order #A-88218 shipped to {value}"),
        details | {"lookalikes": lookalikes, "absent": True},
    )
    conversation = Conversation(id, messages, model=model)
    return Report(
        id, (replace(finding, **changes),), (), 1, 1, model, conversation=conversation, dimensions=dimensions or {}
    )


def clean_report(id="clean", model="model-a", dimensions=None):
    conversation = Conversation(id, (Message("user", f"Hello from {id}"),))
    return Report(id, model=model, conversation=conversation, dimensions=dimensions or {})


def unchecked_report(id="foreign"):
    reason = "the reply is not in English, and this rule reads its wording"
    conversation = Conversation(id, (Message("user", "Cancela el pedido"), Message("assistant", "Lo he cancelado.")))
    unchecked = tuple(Unchecked(reason, 1, rule) for rule in ("phantom_action", "false_absence"))
    return Report(id, unchecked=unchecked, conversation=conversation)


def repeated_report(id="repeated"):
    """The fault is said again in message 5, in other words and from another tool."""
    report = lookalike_report(id)
    [first], messages = report.findings, report.conversation.messages
    source = replace(first.source, tool="tracking")
    again = replace(first, message=5, span=(12, 23), text="Harrow Lane", source=source, fingerprint="2", repeat_of=3)
    messages += (Message("user", "Where?"), Message("assistant", "It is going Harrow Lane."))
    return replace(report, findings=(first, again), conversation=replace(report.conversation, messages=messages))
