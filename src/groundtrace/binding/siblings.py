"""A value that its record holds, but in another field than the one that the words name."""

from typing import Any

from groundtrace.binding.binder import Binder
from groundtrace.binding.model import Binding, Mention
from groundtrace.claims import Claim
from groundtrace.evidence import Field
from groundtrace.text.lexicon import Word, classes_of
from groundtrace.values.words import name_stems


def named_instead(binder: Binder, claim: Claim[Any], mention: Mention) -> Binding | None:
    """In "Deductible: $250", where only `copay` is 250, the record's `deductible`."""
    attribute, holders = claim.attribute, mention.fields
    if attribute is None or not all(one.record.is_data and one.name for one in holders):
        return None
    # "With tax" is no name for the tax.
    if any(classes_of(word) & Word.PREPOSITION and word != "of" for word in attribute.text.split()):
        return None
    # "Price" may be short for `total_price`.
    said = frozenset(attribute.stems)
    if any(said <= name_stems(f"{one.group} {one.name}") or name_stems(one.name) <= said for one in holders):
        return None
    binding = binder.fields(claim, attribute)
    if not binding or binding.is_outdated:
        return None
    is_beside = all(any(_are_siblings(own, one) for one in holders) for own in binding.fields)
    return binding if is_beside else None


def _are_siblings(own: Field, holder: Field) -> bool:
    kinds = ([one.kind for one in field.reading.values] for field in (own, holder))
    is_alike = own.reading.is_number == holder.reading.is_number and next(kinds) == next(kinds)
    return own.record is holder.record and is_alike and bool(own.reading.is_number or own.reading.values)
