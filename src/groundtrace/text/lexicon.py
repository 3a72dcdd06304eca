"""The closed classes of English words, as flag bits."""

from groundtrace.text.verbs import LIGHT_VERBS, families_of
from groundtrace.values.dates import WEEKDAYS
from groundtrace.values.numbers import SPELLED_WORDS
from groundtrace.values.words import FUNCTION_WORDS, stem, stems


class Word:
    """Bits that combine. They are plain integers because `enum.Flag` is ten times slower to test."""

    (
        VALUE, MARK, CAPITAL, UPPER, FUNCTION, PAST, ACTION, NUMBER, NEGATION, FAILURE, SELF, YOU, PRONOUN, DETERMINER,
        PREPOSITION, BE, HAVE, DO, WILL, CAN, MUST, HEDGE, GENERAL, ADVICE, EXAMPLE, SUPPOSING, CONDITION, SUBORDINATOR,
        ADVERB, IMPERATIVE, ROUGHLY, CONTRAST, TICK, STOP, BREAK, WEEKDAY, RELATIVE_DAY, SUPERLATIVE, COMPARING,
        OPERATOR, QUOTE, SAYING, COLON, COURTESY, ILLUSTRATING, OUTCOME, QUANTIFIER, DEGREE,
    ) = (1 << bit for bit in range(48))  # fmt: skip

    AUXILIARY = BE | HAVE | DO | WILL | CAN | MUST
    NO_CONTENT = VALUE | MARK | FUNCTION


_CLASSES = {
    Word.FUNCTION: " ".join(FUNCTION_WORDS),
    Word.NUMBER: " ".join(SPELLED_WORDS - {"one", "grand"}),
    Word.NEGATION: "no not never none nothing neither nor cannot unable without lack lacks lacking unavailable nowhere "
    "nobody missing absent unknown",
    Word.FAILURE: "failed fail fails failing failure error errors rejected declined denied refused unsuccessful "
    "unfortunately timeout timed",
    Word.SELF: "i we",
    Word.YOU: "you your yours",
    Word.PRONOUN: "i we you it they he she there this that these those",
    Word.DETERMINER: "a an the your my our their his her its this that these those all both each every any some",
    Word.PREPOSITION: "of in on at to for from with by about into onto under over between via per within during "
    "through across after before as near against regarding",
    Word.BE: "am is are was were be been being",
    Word.HAVE: "has have had",
    Word.DO: "do does did",
    Word.WILL: "will shall",
    Word.CAN: "can could would",
    Word.MUST: "should must need needs",
    Word.HEDGE: "may might perhaps possibly probably likely maybe potentially presumably",
    Word.GENERAL: "typically usually generally commonly normally often sometimes typical normal historically "
    "traditionally",
    Word.ADVICE: "recommend recommends recommended recommendation recommendations advise advised advice advisable aim "
    "guideline guidelines guidance ideally ideal tip tips consider suggest suggests suggested suggestion suggestions "
    "propose proposed proposal",
    Word.EXAMPLE: "example examples sample template placeholder fake dummy mock fixture ejemplo beispiel",
    Word.SUPPOSING: "assume assuming assumed assumption assumptions suppose supposing hypothetical hypothetically "
    "imagine illustrative",
    Word.CONDITION: "if once unless whether when whenever until",
    Word.SUBORDINATOR: "but however although though while whereas because since so if unless whether when "
    "whenever once",
    Word.ADVERB: "also just now already still then again indeed both all further even first",
    Word.IMPERATIVE: "please kindly check consider contact ask make ensure use visit call keep tell provide confirm "
    "verify try go open turn tap click press wait restart look take bring allow avoid add set run select choose enter "
    "remember feel expect plan arrive head follow start multiply divide subtract calculate find refer "
    "review put hold leave give",
    Word.ROUGHLY: "about around approximate approximately approx roughly nearly almost circa ~ ≈ unos etwa rund",
    Word.CONTRAST: "than instead other others another versus vs compared against besides alternative alternatives "
    "alternatively unlike except new replacement previous previously originally original old rather same similar → ➡",
    Word.TICK: "✅ ✔ ☑ ✓",
    Word.STOP: ". ! ? 。 ！ ？",
    Word.BREAK: "; — – - , and |",
    Word.WEEKDAY: " ".join([*WEEKDAYS, *(f"{day}s" for day in WEEKDAYS), "weekday weekdays weekend weekends daily"]),
    Word.RELATIVE_DAY: "today tonight tomorrow yesterday",
    Word.SUPERLATIVE: "cheapest priciest highest lowest largest biggest smallest longest shortest latest earliest "
    "newest oldest fastest slowest most least best",
    Word.COMPARING: "than above below over under exceed exceeds exceeded exceeding",
    Word.OPERATOR: "+ × ÷ − = ≈",
    Word.QUOTE: '" “ ” „ « »',
    Word.SAYING: "says said say reads wrote writes states stated quote quotes quoted review reviews reviewer reviewers "
    "comment comments commented noted notes according error message feedback testimonial described describes told",
    Word.COLON: ":",
    # These three, and OUTCOME, only say which extractors need to look at a clause.
    Word.ILLUSTRATING: "format formatted instance eg ej g such like say",
    Word.QUANTIFIER: "no not unable empty all none every entire complete full",
    Word.DEGREE: "cheaper pricier expensive faster quickest slower recent from",
    Word.COURTESY: "sorry apologize apologise apologies thank thanks welcome glad happy pleasure hello hi hope enjoy "
    "appreciate understand assist assistance help goodbye wish afraid",
}
_FLAGS: dict[str, int] = {}
for _flag, _words in _CLASSES.items():
    for _word in _words.split():
        _FLAGS[_word] = _FLAGS.get(_word, 0) | _flag
for _word, _flag in _FLAGS.items():
    if _flag & (Word.PREPOSITION | Word.AUXILIARY | Word.SUBORDINATOR | Word.DETERMINER | Word.PRONOUN):
        _FLAGS[_word] |= Word.FUNCTION

_OUTCOMES = stems("pass green succeed clean run done set successful complete through way")
_IRREGULAR_PASTS = frozenset(
    {"sent", "paid", "bought", "sold", "made", "ran", "run", "wrote", "written", "built", "withdrew", "withdrawn"}
    | {"froze", "frozen", "took", "taken", "set", "reset", "put", "shut", "done", "found", "went", "gone", "spent"}
    | {"slept", "got", "saw", "seen", "gave", "given", "rose", "fell", "grew", "left", "came", "told"}
)


def classes_of(word: str) -> int:
    """`word` is in lower case."""
    flags = _FLAGS.get(word, 0)
    if not word[0].isalnum():
        return flags | Word.MARK
    if word in _IRREGULAR_PASTS or (len(word) > 4 and word.endswith("ed") and not word.endswith("eed")):
        flags |= Word.PAST
    if len(word) > 4 and word.endswith("ly") and word not in ("apply", "reply", "supply", "family", "daily"):
        flags |= Word.ADVERB
    root = stem(word)
    if root in _OUTCOMES:
        flags |= Word.OUTCOME
    return flags | Word.ACTION if families_of(root) or root in LIGHT_VERBS else flags
