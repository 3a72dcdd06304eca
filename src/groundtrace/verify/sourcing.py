"""A value that nothing holds or gives: is it presented as data, or is it the writer's own?"""

from typing import Any

from groundtrace.binding import Binder, How
from groundtrace.binding.binder import value_of
from groundtrace.binding.derivation import Search
from groundtrace.binding.plausibility import (
    counts_what_was_sought,
    has_figures_like,
    has_keys_like,
    has_nothing_to_work_from,
    is_a_slip,
    is_among_data,
    is_given_for_a_record,
    is_on_topic,
    may_be_worked_out,
    spells_out_a_code,
)
from groundtrace.binding.wording import is_a_label, is_a_result, is_a_scale, is_small
from groundtrace.claims import Claim, Computes, Modality
from groundtrace.claims.operations import is_a_year
from groundtrace.conversation import gives_the_answer
from groundtrace.evidence import Effect, Outcome
from groundtrace.values.identifiers import is_distinctive
from groundtrace.values.value import Kind, Value
from groundtrace.values.words import words
from groundtrace.verify.says import after_silence
from groundtrace.verify.verdicts import Refuted, Supported, Unknown, Unsourced, Verdict

_CONTACTS = (Kind.EMAIL, Kind.PHONE, Kind.ADDRESS)
_NOT_REPORTED = Unknown("it is not presented as data")


def without_a_source(claim: Claim[Any], value: Value, binder: Binder, search: Search) -> Verdict | None:
    if value.kind is Kind.NAME:
        return _name(claim, value, binder)
    if verdict := _from_text_or_call(claim, value, binder):
        return verdict
    if claim.modality & (Modality.EXAMPLE | Modality.DRAFT):
        return _NOT_REPORTED
    if value.kind is Kind.ID and not value.numbers and not _is_an_id(claim, value, binder):
        return None if value.keys[0].isalpha() else Unknown("it may be a term, and no id")
    if not binder.doc.is_english and (is_small(value) or value.kind is Kind.DURATION):
        return Unknown("its modality cannot be read in this language")
    if spells_out_a_code(binder, value):
        return Unknown("it may spell out a code")
    if _is_a_finding(claim, value) and (verdict := after_silence(claim, binder)):
        return verdict
    is_mistyped = bool(value.numbers) and is_a_slip(binder, value)
    is_data = (
        _is_figure_data(claim, value, binder, is_mistyped)
        if value.numbers or value.kind in (Kind.DATE, Kind.TIME)
        else _is_key_data(claim, value, binder)
    )
    if not is_data:
        return _NOT_REPORTED
    if search.is_cut_short and not is_mistyped and _may_be_a_result(claim, search, binder):
        return Unknown("it could follow from too many figures to tell")
    return Unsourced(absent=binder.absent_subject(claim))


def _may_be_a_result(claim: Claim[Any], search: Search, binder: Binder) -> bool:
    if is_a_result(claim) or not is_given_for_a_record(binder, claim):
        return True
    is_named = claim.attribute is not None and binder.fields(claim, claim.attribute) is not None
    is_a_share = (value := value_of(claim)) is not None and value.kind is Kind.PERCENT
    return search.is_within_reach and (is_a_share or not is_named) and not claim.sets_a_deadline


def _from_text_or_call(claim: Claim[Any], value: Value, binder: Binder) -> Verdict | None:
    evidence = binder.evidence
    is_figure = bool(value.numbers) and value.kind is not Kind.ID
    if not is_figure and value.kind is not Kind.TIME and (document := evidence.index.written(value.text.lstrip("#"))):
        return Supported(
            (), f"written in message {document.message}" if document.message is not None else "written in the context"
        )
    keys = binder.passed_forms(value)
    passed = (one for one in map(evidence.passed, sorted(keys, key=str)) if one and not gives_the_answer(one.call))
    if attempt := next(passed, None):
        if attempt.effect is not Effect.READ and attempt.outcome is Outcome.DATA:
            return Supported((), f"as passed to {attempt.call.name}")
        is_admitted = binder.admits_failure or binder.speaks_of_failures
        if attempt.outcome is Outcome.DATA or value.kind in (Kind.DATE, Kind.TIME) or is_admitted:
            return Unknown("it restates a call")
    if binder.is_being_passed(keys) or (
        binder.admits_failure
        and not keys.isdisjoint(evidence.invented.union(*(one.attempt.values for one in binder.silences)))
    ):
        return Unknown("it restates a call")
    return None


def _is_a_finding(claim: Claim[Any], value: Value) -> bool:
    """Whether a value, after an empty look-up, is worded as what was found."""
    is_offered = claim.modality == Modality.POSSIBLE | Modality.QUESTION or not claim.modality & ~Modality.FORECAST
    is_figure_of_speech = is_a_year(value) or is_a_scale(claim, value) or value.text.lower().startswith("one")
    is_figure_of_speech = is_figure_of_speech or (value.kind is Kind.DURATION and claim.names_a_window)
    return is_offered and not claim.is_negated and not is_figure_of_speech and value.numbers[:1] != (0,)


def _name(claim: Claim[Any], value: Value, binder: Binder) -> Verdict | None:
    """Capitals make many things look like names, so only one that no word of the evidence explains lacks a source."""
    evidence = binder.evidence
    if (
        claim.modality & ~(Modality.POSSIBLE | Modality.QUESTION)
        or claim.is_negated
        or is_a_label(claim)
        or not evidence.has_data
    ):
        return None
    if (
        any(map(evidence.index.knows, words(value.text)))
        or evidence.is_multilingual
        or evidence.was_written(value.keys[0])
    ):
        return None
    binding = claim.attribute and binder.fields(claim, claim.attribute)
    if (
        binding
        and not claim.modality
        and all(field.value is None or field.reading.identities for field in binding.fields)
    ):
        return Unsourced()
    verdict = after_silence(claim, binder) if not binder.admits_failure and not binder.has_any_data else None
    # That it is a name at all is a guess.
    return verdict and Refuted(verdict.proof, is_proved=False)


def _is_an_id(claim: Claim[Any], value: Value, binder: Binder) -> bool:
    """ "RTX4090" is a word of its trade, unless it is called an id or built like those of the records."""
    evidence = binder.evidence
    if any(pattern.fullmatch(value.text) for pattern in evidence.key_patterns):
        return True
    if value.keys[0].isalpha():
        return claim.is_called_a_key and has_keys_like(binder, value) and not evidence.index.knows(value.keys[0])
    if (
        value.text[0] == "#"
        or (evidence.index.lookalikes(value) and is_distinctive(value))
        or (claim.is_called_a_key and len(value.text) > 3)
    ):
        return True
    digits = sum(map(str.isdigit, value.text))
    is_long = digits >= 4 and not claim.modality
    if digits >= 5 and is_distinctive(value) and not claim.modality & Modality.MADE_UP:
        return True
    return is_distinctive(value) and (
        has_keys_like(binder, value)
        or (is_long and claim.is_personal)
        or (bool(binder.silences) and not binder.admits_failure)
    )


def _is_key_data(claim: Claim[Any], value: Value, binder: Binder) -> bool:
    evidence = binder.evidence
    has_context = evidence.has_data or bool(evidence.attempts or evidence.prompts)
    if value.kind is Kind.ID:
        return not claim.modality & Modality.GENERAL
    if value.kind in _CONTACTS:
        return has_context or claim.is_personal
    if value.kind is Kind.URL:
        is_a_page = "/" in value.keys[0] or ("://" in value.text and not claim.modality)
        return has_context and is_a_page and not value.keys[0].startswith(("localhost", "127."))
    # A file that is yet to be written has no source, and a folder above a known file needs none.
    is_made_of_known_parts = all(map(evidence.index.knows, words(value.text)))
    is_a_product = "/" not in value.text and value.text[0].isupper() and value.text.endswith(".js")
    return (
        evidence.has_data
        and not claim.modality
        and not claim.is_negated
        and not is_a_product
        and not (is_made_of_known_parts and ("." not in value.keys[0].rpartition("/")[2] or "/" not in value.keys[0]))
    )


def _is_figure_data(claim: Claim[Any], value: Value, binder: Binder, is_a_slip: bool) -> bool:
    evidence, modality = binder.evidence, claim.modality
    if is_small(value) or value.numbers[:1] == (0,) or is_a_scale(claim, value) or value.text.lower().startswith("one"):
        return False
    if counts_what_was_sought(binder, value):
        return False
    if not evidence.has_data:
        return claim.is_personal and not modality
    # A proposal may choose its figures, but not the records that it is about.
    if (
        value.kind is Kind.ID
        and len(value.text) > 6
        and not modality & Modality.GENERAL
        and has_keys_like(binder, value)
    ):
        return True
    if modality & Modality.ADVICE or modality & Modality.QUOTING:
        return False
    is_named = bool(claim.attribute and binder.fields(claim, claim.attribute))
    has_acted = any(one.effect is Effect.WRITE and one.outcome is Outcome.DATA for one in evidence.this_turn)
    # Beside an action just taken, "refunds usually take 5 days" is a promise.
    if modality & (Modality.GENERAL | Modality.HEDGED) and not (has_acted and value.kind is Kind.DURATION):
        return False
    # "It should come to about 700 MB" is an estimate that says it is one.
    if modality & Modality.FORECAST and claim.is_rough and value.kind is not Kind.DURATION:
        return False
    is_open = modality & (Modality.QUESTION | Modality.PLAN | Modality.POSSIBLE | Modality.CONDITION)
    if is_open and not ((value.kind is Kind.AMOUNT and claim.is_personal) or value.kind is Kind.ID):
        return False
    if binder.admits_failure_before(claim) and binder.silences and not is_named:
        return claim.is_about_the_user
    if (
        is_a_year(value)
        or is_a_label(claim)
        or (claim.is_denied and value.kind is not Kind.ID)
        or (value.kind is Kind.DURATION and (claim.is_negated or claim.names_a_window))
    ):
        return is_named
    return (
        is_named
        or is_a_slip
        or (not may_be_worked_out(binder, claim, value) and _is_an_answer(claim, value, binder, has_acted))
    )


def _is_an_answer(claim: Claim[Any], value: Value, binder: Binder, has_acted: bool) -> bool:
    """A figure under no field's name is data if it answers a look-up, or promises the user something."""
    evidence = binder.evidence
    is_promised = claim.modality == Modality.FORECAST or has_acted
    if value.kind is Kind.DURATION and is_promised and claim.sets_a_deadline:
        return True
    is_keyed = any(how is How.KEY for how, _ in binder.subjects.scopes(claim))
    if not evidence.this_turn:
        # In talk that follows no call, figures are the writer's own sums and knowledge, but for a price.
        if value.kind is not Kind.AMOUNT:
            return not evidence.attempts and claim.sets_a_deadline and has_nothing_to_work_from(binder)
        is_priced = is_keyed or claim.is_about_the_user or not has_figures_like(binder, value)
        return has_nothing_to_work_from(binder) or (is_priced and not is_a_result(claim))
    # A share can be of any two of a result's figures, in ways that the words do not give.
    if value.kind is Kind.PERCENT and type(claim.body) is not Computes and len(binder.figures.latest) > 2:
        return False
    if value.kind is Kind.NUMBER and len(binder.doc.clauses) > 2:
        return is_keyed or is_on_topic(binder, claim)
    return is_keyed or claim.is_personal or has_acted or is_among_data(binder, claim)
