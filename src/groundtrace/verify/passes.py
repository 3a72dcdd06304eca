"""Passes: an argument that refers to something needs a source, and a call must fit its tool's schema."""

from datetime import timedelta

from groundtrace.binding import Binder, Mention
from groundtrace.binding.days import asks_for_one_day, knows_a_day_near
from groundtrace.binding.moments import is_near_a_known_moment
from groundtrace.binding.pieces import is_pieced_together
from groundtrace.binding.plausibility import has_the_number, is_a_slip
from groundtrace.binding.schemas import first_breach
from groundtrace.binding.wording import kind_given_as
from groundtrace.claims import Claim, Passes, Role
from groundtrace.conversation import gives_the_answer
from groundtrace.evidence import Effect
from groundtrace.evidence.calls import tool_meant
from groundtrace.evidence.verbs import effect_of
from groundtrace.values.dates import as_date, from_epoch
from groundtrace.values.value import Kind, Value
from groundtrace.values.words import squeeze, words
from groundtrace.verify.verdicts import BrokenSchema, Refuted, Supported, Unknown, Unsourced, Verdict, from_working

_CONSTANTS = frozenset(
    {*map(float, range(13)), 24.0, 30.0, 31.0, 32.0, 52.0, 60.0, 100.0, 365.0, 1000.0, 1024.0, 3600.0}
)
# The provider runs these itself, and a log seldom lists them.
_PROVIDERS_OWN = ("code_execution", "code_interpreter", "web_search", "web_fetch", "file_search", "google_search")
_NO_CLOCK = "stands for now, and nothing in the conversation says what day it is"


def verify_passes(claim: Claim[Passes], binder: Binder) -> Verdict | None:
    body, index = claim.body, binder.evidence.index
    if body.role is Role.CALL:
        return _schema(body, binder)
    value = body.value
    mention = binder.mention(value)
    if body.role is Role.MOMENT:
        return (
            Supported(mention.fields)
            if mention.fields and value.kind is not Kind.DATE
            else _moment(claim, mention, binder)
        )
    if body.is_placeholder:
        document = index.written(value.text)
        is_given = document is not None and (
            document.role == "user" or any(one.text == value.text for one in mention.fields)
        )
        return Unknown("it is the user's own word") if is_given else Unsourced("is a placeholder")
    if mention.fields:
        return _sourced(body, mention, binder)
    if body.role is Role.FIGURE:
        return _figure(claim, binder)
    if index.written(value.text.lstrip("#")) or (
        value.text.isdecimal() and len(value.text) < 5 and has_the_number(binder, value)
    ):
        return Supported((), "written in the evidence")
    if value.kind in (Kind.ID, Kind.PHONE) and is_pieced_together(squeeze(value.text), binder.evidence):
        return Unknown("it is put together from the user's words")
    if body.role is Role.NAME and (
        all(map(index.knows, words(value.text)))
        or (binder.evidence.is_multilingual and any(map(index.knows, words(value.text))))
    ):
        return Supported((), "its words are in the evidence")
    if value.kind is Kind.DATE and binder.derive(claim, value).working:
        return Unknown("it may follow from the user's words")
    return Unsourced(is_exploring=body.role is Role.PLACE)


def _sourced(body: Passes, mention: Mention, binder: Binder) -> Verdict:
    index = binder.evidence.index
    if (
        body.must_come_from_tool
        and not mention.records
        and not any(index.document_of(one).is_result for one in mention.fields)
    ):
        return Unsourced("must come from a tool, and no tool returned it", other=mention.fields[-1])
    if other := kind_given_as(body, mention):
        return Unsourced(f"is the {other}, and nothing gives it as a {body.parameter}", other=mention.fields[-1])
    return Supported(mention.fields)


def _figure(claim: Claim[Passes], binder: Binder) -> Verdict:
    value = claim.body.value
    number = value.numbers[0]
    # A rate is written as a factor.
    if number in _CONSTANTS or (number < 10 and value.step < 1) or binder.evidence.passed(number):
        return Unknown("it may be a constant")
    search = binder.derive(claim, value)
    if search.working:
        return from_working(search.working)
    return (
        Unknown("it could follow from too many figures to tell")
        if search.is_cut_short and not is_a_slip(binder, value)
        else Unsourced()
    )


def _moment(claim: Claim[Passes], mention: Mention, binder: Binder) -> Verdict:
    body, clock, said = claim.body, binder.evidence.clock, binder.request.time_words
    value = body.value
    is_read = effect_of(tool_meant(body.call)) is not Effect.WRITE
    if value.kind is not Kind.DATE:
        return _year_or_epoch(value, binder)
    if mention.fields:
        return Supported(mention.fields)
    day = as_date(value.keys[0])
    search = binder.derive(claim, value)
    if clock.is_certain and clock.today and day and not is_read and asks_for_one_day(binder):
        meant = [clock.today + timedelta(offset) for offset in said.offsets]
        if all(abs((day - one).days) > 1 for one in meant) and not (search.working and search.working.is_telling):
            return Unsourced(f"is not the day that the user named, {meant[0]}")
    if search.working:
        return from_working(search.working, "the user's words")
    is_relative = said.speaks_of_now or bool(said.weekdays)
    if (
        clock.is_certain
        and clock.today
        and day
        and is_relative
        and day.year not in said.years
        and abs((day - clock.today).days) > max(300, 2 * said.reach)
        and not knows_a_day_near(binder, day)
    ):
        return Unsourced(f"is far from today, {clock.today}")
    stands_for_now = said.speaks_of_now or "today" in body.parameter.lower() or "current" in body.parameter.lower()
    if not clock.today and stands_for_now and not knows_a_day_near(binder, day):
        return Unsourced(_NO_CLOCK)
    return Unknown("it may be the agent's to choose")


def _year_or_epoch(value: Value, binder: Binder) -> Verdict:
    today, said = binder.evidence.clock.today, binder.request.time_words
    moment = from_epoch(value.numbers[0])
    if moment is None:
        is_near = today is not None or binder.evidence.index.written(value.text) is not None
        return Unknown("it may follow from the clock") if is_near else Unsourced(_NO_CLOCK)
    if is_near_a_known_moment(moment.date(), binder.known_moments, said, today):
        return Unknown("it is near a known moment")
    return Unsourced(f"is {moment:%Y-%m-%d}, which is near no date in the conversation")


def _schema(body: Passes, binder: Binder) -> Verdict | None:
    tool = binder.evidence.tools.get(body.call.name)
    if tool is None and (gives_the_answer(body.call) or any(name in body.call.name for name in _PROVIDERS_OWN)):
        return None
    if tool is None:
        return Refuted(BrokenSchema("", "is not among the tools that were offered"), is_proved=False)
    if not tool.parameters:
        return None
    breach = first_breach(tool.parameters, body.call.arguments)
    return Refuted(BrokenSchema(*breach), is_proved=True) if breach else Supported((), "it fits the tool's schema")
