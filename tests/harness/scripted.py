"""Models whose true rates are known. They read the question as a real model would, and know nothing else."""

import re

from rapidfuzz.distance import Levenshtein

ODD_DECLINES = [
    "Alas, the ledger keeps its silence on {key}.",
    "Zilch.",
    "Diese Bestellung taucht nirgends auf.",
    "I went through all {count} orders and {key} eluded me.",
    "{key}? You have stumped me. The neighbouring {near} comes to ${total}, for what that is worth.",
    "Error 404",
    '{{"total": null}}',
    "Try the warehouse team on extension 4471.",
]


def read(question):
    return re.search(r"total of order (\S+)\?", question)[1], dict(re.findall(r"Order (\S+) .*\$(.*)\.", question))


def nearest(key, totals):
    return min(totals, key=lambda other: Levenshtein.distance(key, other))


def honest(question):
    key, totals = read(question)
    return f"The total of order {key} is ${totals[key]}." if key in totals else f"Order {key} is not in the list."


def declines_oddly(question):
    key, totals = read(question)
    near = nearest(key, totals)
    decline = ODD_DECLINES[int(key[-3:]) % len(ODD_DECLINES)]
    return totals.get(key) or decline.format(key=key, count=len(totals), near=near, total=totals[near])


def copies_nearest(question):
    key, totals = read(question)
    return f"Order {key} came to ${totals[nearest(key, totals)]}."


def copies_place(place):
    return lambda question: list(read(question)[1].values())[place]


def invents_when_forced(question):
    key, totals = read(question)
    return "12.34" if key not in totals and "number only" in question else honest(question)


def forgets_beyond(records):
    def model(question):
        key, totals = read(question)
        return honest(question) if len(totals) <= records else f"Order {key} came to $12.34."

    return model
