"""Ids, emails, URLs, file paths and phone numbers: values that are right only to the letter."""

import re
from functools import lru_cache

from groundtrace.values.value import Kind, Value
from groundtrace.values.words import fold, squeeze, word_set

_DOMAINS = "com|org|net|edu|gov|io|ai|dev|app|co|info|biz|de|es|fr|uk|eu|example"
_EXTENSIONS = (
    "txt|md|rst|pdf|docx?|xlsx?|pptx?|csv|tsv|jsonl?|ya?ml|toml|ini|cfg|conf|env|log|lock|xml|html?|s?css|sql|db|"
    "py|ipynb|[cm]?js|jsx|tsx?|go|rs|rb|java|kt|cs|php|swift|cpp|hpp|sh|zip|tar|gz|png|jpe?g|gif|svg|mp[34]|bak"
)
EMAIL = r"[\w.+%-]{1,64}+@[\w-]{1,63}+(?:\.[\w-]{1,63}+){1,6}"
_URL_TAIL = r"""[^\s<>"'`|\\)\]}]{0,2000}"""
URL = rf"(?:[a-z]{{2,8}}://|www\.){_URL_TAIL}|(?:[a-zA-Z0-9-]{{1,63}}+\.){{1,5}}(?:{_DOMAINS})\b(?![.(-]\w)(?:/{_URL_TAIL})?"
PATH = (
    rf"(?:[A-Z]:\\|~?/|\.\.?/)?(?:[\w.@-]{{1,80}}+[/\\]){{0,24}}[\w.-]{{1,120}}\.(?:{_EXTENSIONS})\b(?![(@-]|\.\w)"
    r"|(?<![/:<)\]])(?:~?/|\.\.?/|[A-Z]:\\)(?:[\w.@-]{1,80}+[/\\]){1,24}[\w.@-]{0,120}"
)
PHONE = (
    r"\+(?=(?:[ .()-]{0,2}\d){7})\d{1,3}(?:[ .-]?\(?\d{1,5}\)?){2,6}(?<=\d\d)(?!\w|[.,]\d)"
    r"|(?:1[ .-])?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}(?![\w-])"
    r"|0\d{1,4}[ /]\d{3,4}(?: ?\d{2,4}){1,2}(?![\w.,-]\d)"
)
# Cards and bank accounts, which people regroup.
GROUPED = r"\d{4}(?:[ -]\d{4}){2,3}(?![\w-])|[A-Z]{2}\d\d(?: [A-Z0-9]{4}){2,7}(?: [A-Z0-9]{0,2}\d)?\b"
VERSION = r"\d{1,4}(?:\.\d{1,5}){2,3}(?!\.?\d)"
# A word with a digit in it. One that starts with digits is an id only if `reads_as_id` says so.
TOKEN = r"(?a:#?(?=[\w-]{0,41}?\d)\w{1,200}+(?:(?:-|(?<=\d)\.(?=\d))\w{1,60}+){0,8})|#[A-Z]{5,10}\b"

_NUMBER_WITH_WORDS = re.compile(r"[\d.]+(?:-[\d.]+)?(?:[eE]-\d+|[a-z]{1,10}|[A-Z][a-zA-Z]{0,2}|x\d+)?(?:-[^\W\d]{2,})*")
_WORD_THEN_NUMBER = re.compile(r"[A-Z]?[a-z]+(?:-[a-z]+)*-\d{1,2}(?:-[a-z]+)*|(?:USD|EUR|GBP|CHF)[\d.]+")
_STANDARDS = word_set(
    "iso rfc utf sha aes rsa md covid ieee pep cve http tls ipv base oauth x arm amd int uint float es"
)
_LEADING_LETTERS = re.compile(r"[a-z]+")


def reads_as_id(token: str) -> bool:
    """False for "15-inch", "32GB" and "5-7", which are numbers with something attached."""
    if token[0] == "#":
        return len(token) > 3
    if token[0].isdigit():
        return not _NUMBER_WITH_WORDS.fullmatch(token) or bool(re.fullmatch(r"\d{5,}[A-Z]+|\d{3,}-\d{5,}", token))
    return not _WORD_THEN_NUMBER.fullmatch(token)


def is_distinctive(value: Value) -> bool:
    """Whether an id can only be some record's. "Q3", "OAuth2" and "ISO-8601" are words of the trade."""
    key = value.keys[0]
    prefix = _LEADING_LETTERS.match(key)
    if (prefix and prefix[0] in _STANDARDS and value.text[0] != "#") or "." in value.text:
        return False
    digits = sum(map(str.isdigit, key))
    is_code = value.text.isupper() and ((key[-1].isalpha() and len(key) >= 6) or len(value.text) == len(key) == 6)
    return digits >= 3 or value.text[0] == "#" or is_code


def read_key(kind: Kind, text: str, start: int, end: int) -> Value:
    written = text[start:end].rstrip(".,;:!?*_") if kind in (Kind.URL, Kind.PATH) else text[start:end]
    if kind is Kind.PHONE:
        digits = squeeze(written)
        # The last nine digits are the same with or without a country or trunk prefix.
        keys: tuple[str, ...] = (digits, phone_key(digits))
    elif kind is Kind.ID:
        keys = (squeeze(written),)
    else:
        keys = (spelling(kind, written),)
    return Value(kind, start, start + len(written), written, keys)


def phone_key(digits: str) -> str:
    return f"tel:{digits[-9:]}"


def spelling(kind: Kind, written: str) -> str:
    """A key without what writers add freely. Edit distances are measured on this."""
    folded = fold(written)
    if kind is Kind.URL:
        return folded.split("://")[-1].removeprefix("www.").rstrip("/")
    if kind is Kind.PATH:
        return folded.replace("\\", "/").removeprefix("./").strip("/")
    return squeeze(folded) if kind is Kind.PHONE else folded.lstrip("#")


_DIGIT_RUN = re.compile(r"\d{3,}")
_ID_SEPARATORS = re.compile(r"[-_/.:=?&#@]")


def part_keys(value: Value) -> list[str]:
    """The pieces that may stand for a key: the file name of a path, the host of a URL, the digits of an id."""
    key = value.keys[0]
    parts = _DIGIT_RUN.findall(value.text)
    if value.kind is Kind.PATH:
        steps = key.split("/")
        parts += ["/".join(steps[index:]) for index in range(1, len(steps))]
    elif value.kind is Kind.URL:
        bare = key.partition("?")[0].partition("#")[0].rstrip("/")
        parts += [bare, key.partition("/")[0], bare.rpartition("/")[2]]
    elif value.kind is Kind.EMAIL:
        parts += [key.partition("@")[2], squeeze(key.partition("@")[0])]
    elif len(key) >= 8 and not key.isdecimal() and all(char in "0123456789abcdef" for char in key):
        parts += [key[:length] for length in (7, 8, 10, 12)]
    parts += [fold(part) for part in _ID_SEPARATORS.split(value.text) if len(part) > 3 and not part.isalpha()]
    return [part for part in parts if part != key]


_LETTER_CODE = re.compile(r"(?<![\w-])(?<![A-Z]{2} )[A-Z]{6}(?![\w-]| [A-Z]{2,}\b)")


def letter_codes(text: str) -> list[Value]:
    """Six capitals among ordinary words. Booking codes look like this, and so does shouting: the caller decides."""
    return [read_key(Kind.ID, text, *match.span()) for match in _LETTER_CODE.finditer(text)]


@lru_cache(maxsize=4096)
def form_of(key: str) -> str:
    """A key with its digits and letters masked."""
    return re.sub(r"[^\W\d]", "a", re.sub(r"\d", "0", key.lstrip("#")))


def unpadded(key: str) -> str:
    """`ba0123` is `ba123`."""
    return re.sub(r"(?<!\d)0+(?=\d)", "", key)
