"""The lint's two rules."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from groundtrace.findings import Span
from groundtrace.harness.lint.declining import offers_way_out
from groundtrace.harness.lint.exposure import exposure_of, states_role
from groundtrace.harness.lint.forcing import Cue, cue_in
from groundtrace.harness.lint.instructions import Instruction, instructions_in
from groundtrace.harness.lint.prompt import blanked
from groundtrace.text.language import is_english
from groundtrace.values.words import stems

FORMAT_FORCING, MISSING_PERMISSION = "format_forcing", "missing_decline_permission"
PERMISSION = "If you cannot find the answer, say that you could not find it; do not guess."
FORCING_SUMMARIES = {
    Cue.FORMAT: "This format has no room for a missing answer.",
    Cue.NO_EXTRAS: "This leaves no room to say that the answer is missing.",
    Cue.ALWAYS_ANSWER: "This demands an answer even where there is none.",
    Cue.NO_DECLINING: "This rules out declining.",
}
STRUCTURED = stems("json jsonl yaml xml schema")
OPENING_SENTENCES = 3
# The permission may be in the part that is not here.
INCLUDES_INSTRUCTIONS = re.compile(
    r"\{%-? ?(?:include|extends)\b|\{ ?\w{0,30}?(?:system_?(?:prompt|message)|instructions|preamble) ?\}", re.IGNORECASE
)
# A template's statements, and the XML tags that frame a prompt's sections.
TAG = re.compile(r"\{%[^%]{0,200}%\}|</\w{1,40}>|^[ \t]*<\w{1,40}>", re.MULTILINE)


class Problem(NamedTuple):
    rule: str
    span: Span
    summary: str
    suggestion: str
    """What to write in place of the span."""


def problems_in(text: str, is_declared: bool = True, has_tools: bool = False) -> list[Problem] | None:
    """None if the text is not a prompt."""
    sentences = instructions_in(blanked(TAG, text))
    cues = [(sentence, cue) for sentence in sentences if (cue := cue_in(sentence))]
    exposure = exposure_of(text, sentences, has_tools) if sentences else None
    if not sentences or not (is_declared or _addresses_a_model(sentences) or (cues and exposure)):
        return None
    if not exposure or offers_way_out(sentences):
        return []
    summary = (
        f"The prompt {exposure.reason}, and never says that the model may decline. Such a line lowers the risk of "
        "fabrication, but does not hold up against look-alikes: keep checking the replies."
    )
    missing = Problem(MISSING_PERMISSION, exposure.span, summary, f"{_closed(text, exposure.span)} {PERMISSION}")
    absences = [] if INCLUDES_INSTRUCTIONS.search(text) else [missing]
    return sorted([*_forcing(text, cues, exposure.reason), *absences], key=lambda problem: problem.span)


def is_foreign(text: str) -> bool:
    return not is_english(re.findall(r"[^\W_]+", text.lower()))


def _addresses_a_model(sentences: Sequence[Instruction]) -> bool:
    return any(
        states_role(one.words) or (one.words.orders({"answer"}) and one.words.has({"question"}))
        for one in sentences[:OPENING_SENTENCES]
    )


def _forcing(text: str, cues: list[tuple[Instruction, Cue]], reason: str) -> Iterator[Problem]:
    # A list's items begin with their lead-in's words, and would repeat its finding.
    spans = {sentence.span for sentence, _ in cues}
    cues = [(one, cue) for one, cue in cues if not (one.lead_in and one.lead_in.span in spans)]
    # "No explanation" after a format is the same fault again.
    for sentence, cue in [pair for pair in cues if pair[1] is not Cue.NO_EXTRAS] or cues[:1]:
        summary = (
            f"{FORCING_SUMMARIES[cue]} The prompt {reason}, so a question may have no answer, and implying that one "
            "exists raises fabrication above giving no instruction."
        )
        if cue in (Cue.ALWAYS_ANSWER, Cue.NO_DECLINING):
            rewrite = f"Answer when you can find the answer. {PERMISSION}"
        else:
            way_out = "use null for it" if sentence.words.has(STRUCTURED) else 'reply "not found"'
            rewrite = f"{_closed(text, sentence.span)} If you cannot find a value, {way_out}."
        yield Problem(FORMAT_FORCING, sentence.span, summary, rewrite)


def _closed(text: str, span: Span) -> str:
    sentence = " ".join(text[span[0] : span[1]].split())
    return sentence if sentence.rstrip("\"'”’)*").endswith((".", "!", "?")) else sentence.rstrip(",;:") + "."
