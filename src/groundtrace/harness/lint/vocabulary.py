"""The word classes that the lint's grammar is built from. No entry is a phrase."""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def forms(text: str) -> frozenset[str]:
    """The words with their regular endings. The non-words that this makes are harmless."""
    found: set[str] = set()
    for word in text.split():
        stem = word.removesuffix("e")
        found |= {word, f"{word}s", f"{stem}es", f"{stem}ed", f"{stem}ing", f"{word}{word[-1]}ing"}
        if word.endswith("y"):
            found |= {f"{word[:-1]}ies", f"{word[:-1]}ied"}
    return frozenset(found)


# Grammar
NEGATIONS = words("not never no nothing none neither nor without unable")
CONDITIONS = words("if when whenever where wherever unless case otherwise else")
MODALS = words("must should shall may can will would could need")
AUXILIARIES = MODALS | words("is are was were be been being am do does did has have had")
DETERMINERS = words("the a an your their its our my his her this these those each every any all some")
PREPOSITIONS = words("in on of for from to with about at by as into within using based according per like under")
RELATIVES = words("that which who whose what you they we")
PAUSES = words(", : - ( )")
JOINERS = words("and but then so instead")
ADVERBS = words("always only just simply please also now first strictly solely ever still finally kindly exclusively")
FUNCTION_WORDS = NEGATIONS | CONDITIONS | AUXILIARIES | DETERMINERS | PREPOSITIONS | RELATIVES | JOINERS | ADVERBS
EXCLUSIVES = words("only just solely exclusively exactly strictly alone bare raw purely merely")
OBLIGATIONS = words("always must required mandatory obliged compulsory")
PERMISSIONS = words(
    "may can ok okay fine free allowed permitted acceptable alright better prefer preferable welcome valid option"
)

# What the model does
REPLY_VERBS = words("answer respond reply return output print emit format")
TELLING_VERBS = words("say tell state report explain inform give provide write send produce express present show")
NOTING_VERBS = words(
    "admit acknowledge mention note indicate flag mark let disclose clarify notify communicate signal confess"
    " apologise apologize own advise"
)
FILLING_VERBS = words("set use put leave enter fill default insert")
CHOOSING_VERBS = words("choose pick select commit decide")
HANDING_VERBS = words("escalate transfer refer hand direct redirect forward route ask stop skip omit defer pass offer")
DECLINING = forms("decline refuse abstain refusal abstention")
GUESSING = forms("guess estimate invent fabricate improvise speculate assume infer approximate extrapolate")
MAKESHIFTS = words("plausible closest nearest likely probable anyway regardless typical realistic memory")
LOOKUP_VERBS = forms("lookup retrieve fetch search query consult browse")
INVOKING = forms("use call invoke access equip have run") | words("available provided given following via has")

# What it gives back
REPLY_NOUNS = words("answer answers response responses reply replies output outputs")
RIGID_SHAPES = words("json jsonl xml yaml csv tsv boolean integer float digit digits numeric numerical numeral enum")
VALUE_NOUNS = forms("number value word token letter id code date amount figure name label price total string")
EXTRAS = forms("explanation commentary prose caveat disclaimer elaboration hedge qualification justification")
SENTINELS = words("null nulls nil none unknown n/a na blank empty unanswerable unavailable missing undefined idk")
VAGUE_NOUNS = forms("information info fact content detail question topic thing request query truth advice statement")

# What it knows
KNOWING = forms(
    "know find locate determine verify confirm answer exist contain appear match mention cover support include list"
    " handle help tell see retrieve identify specify state provide derive"
) | words("found known sure certain confident available present there enough sufficient relevant such possible given")
LACKING = forms("lack fail miss") | words(
    "absent unknown unavailable unsure uncertain uncertainty insufficient inadequate empty doubt silent unanswerable"
    " nonexistent unlisted inconclusive incomplete irrelevant unsupported unverified unclear stuck gap gaps"
)
PEOPLE = forms("user customer caller client they he she")

# What it works from
STORES = forms(
    "database db record catalog catalogue inventory crm ledger spreadsheet dataset table row entry registry directory"
    " index log data result kb warehouse roster csv"
)
TEXTS = forms(
    "context document doc documentation passage excerpt snippet chunk source article text transcript file manual"
    " handbook faq policy contract invoice receipt report note reference evidence material page wiki email resume"
)
TOOLS = forms("tool function api plugin endpoint")
SUPPLIED = words("below above following provided given attached supplied retrieved enclosed pasted")

# Work that cannot lack an answer
RECASTING_VERBS = words(
    "translate localize localise proofread rewrite rephrase paraphrase brainstorm roleplay reformat"
)
MAKING_VERBS = words("write tell compose create invent craft generate continue draft imagine make narrate")
FICTION = forms("story poem joke fiction haiku novel tale lyric song limerick screenplay sonnet slogan fable scene")
FICTION_ROLES = words(
    "translator translation translations novelist poet storyteller screenwriter songwriter comedian proofreader"
    " fiction fictional fantasy creative imaginary narrator"
)
