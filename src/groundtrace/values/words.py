"""Words in normal form, from prose and from identifiers such as `wheelchair_accessible`."""

import re
import unicodedata
from functools import lru_cache

import Stemmer

WORD = re.compile(r"[^\W\d_]+")
_NAME_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_NOT_LETTERS = {code: " " for code in range(128) if not chr(code).isalpha()}
_STEMMER = Stemmer.Stemmer("english", 0)


def word_set(text: str) -> frozenset[str]:
    """A word list, written as running text."""
    return frozenset(text.split())


FUNCTION_WORDS = word_set(
    """a about after all also am an and any are as at be been before being both but by can could d did do does each
    for from had has have he her here him his how i if in into is it its just ll m may me might more most my no not
    now of on one only or other our out over please re s she should so some such t than that the their them then there
    these they this those to too up us ve very was we were what when where which while who will with would you your"""
)

# Forms that suffix stripping cannot bring together.
_BASE_FORMS = {
    "sent": "send", "paid": "pay", "payment": "pay", "payments": "pay", "bought": "buy", "sold": "sell",
    "made": "make", "ran": "run", "wrote": "write", "written": "write", "built": "build", "withdrew": "withdraw",
    "withdrawn": "withdraw", "modification": "modify", "modifications": "modify", "notification": "notify",
    "delivery": "deliver", "people": "person", "children": "child", "registration": "register", "froze": "freeze",
    "frozen": "freeze", "subscription": "subscribe", "verification": "verify", "submission": "submit",
    "creation": "create", "shipment": "ship", "added": "add", "adding": "add", "took": "take", "taken": "take",
    "setup": "set",
}  # fmt: skip


def fold(text: str) -> str:
    """Lower case, without accents."""
    if text.isascii():
        return text.lower()
    return _NOT_ASCII.sub(lambda match: _fold_letter(match[0]), text).lower()


@lru_cache(maxsize=8192)
def _fold_letter(letter: str) -> str:
    return "".join(char for char in unicodedata.normalize("NFKD", letter.casefold()) if not unicodedata.combining(char))


def squeeze(text: str) -> str:
    """Letters and digits alone, folded: the form in which keys are compared."""
    folded = fold(text)
    return folded if folded.isalnum() else _NOT_ALPHANUMERIC.sub("", folded)


def words(text: str) -> list[str]:
    return split_words(fold(text))


def split_words(text: str) -> list[str]:
    return text.translate(_NOT_LETTERS).split() if text.isascii() else WORD.findall(text)


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    return str(_STEMMER.stemWord(_BASE_FORMS.get(word, word)))


def stems(text: str) -> frozenset[str]:
    """The stems of a word list or of prose, function words included."""
    return frozenset(map(stem, words(text)))


def content_stems(text: str) -> set[str]:
    return {stem(word) for word in words(text) if word not in FUNCTION_WORDS}


@lru_cache(maxsize=10_000)
def name_words(name: str) -> tuple[str, ...]:
    """`orderID` and `order_id` are both ("order", "id")."""
    return tuple(map(fold, _NAME_PART.findall(name)))


@lru_cache(maxsize=10_000)
def name_stems(name: str) -> frozenset[str]:
    return frozenset(stem(word) for word in name_words(name) if word not in FUNCTION_WORDS)
