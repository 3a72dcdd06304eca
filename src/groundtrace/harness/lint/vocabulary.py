"""What prompts speak of, as stems. The grammar's own words are in `text/`."""

from groundtrace.values.words import stems

# What the model does
REPLYING = stems("answer respond reply return output print emit format")
GIVING = REPLYING | stems("say tell state report give provide write send produce express present")
SPEAKING = GIVING | stems(
    "explain inform admit acknowledge mention note indicate flag mark let disclose notify describe apologise apologize "
    "own honest upfront transparent set use put leave fill default"
)
HANDING_OVER = stems("escalate transfer refer hand redirect forward ask stop skip omit suggest human")
DECLINING = stems("decline refuse refusal abstain")
GUESSING = stems("guess estimate invent fabricate improvise speculate assume approximate plausible closest anyway")
RETRYING = stems("try retry again another different broaden create add")
LOOKING_UP = stems("lookup retrieve fetch search query consult browse")

# What it may or must do
PERMITTED = stems("may ok okay fine free allow permit acceptable alright better prefer welcome valid option")
FORBIDDEN = stems("forbidden prohibited unacceptable banned")
OBLIGED = stems("always must required mandatory obliged compulsory regardless whatever matter every")
EXCLUSIVE = stems("only just solely exclusively alone bare purely merely")
LIMITING = stems("limit restrict confine keep")

# What it gives back
REPLIES = stems("answer response reply output")
RIGID_SHAPES = stems("json jsonl xml yaml csv tsv boolean integer float digit numeric enum")
VALUES = stems("number value word token letter id code date amount figure name label price total string result answer")
EXTRAS = stems("explanation commentary prose caveat disclaimer elaboration hedge justification")
SENTINELS = stems("null nullable nil none unknown blank empty unanswerable unanswered undefined")
TOPICS = stems("information info fact content detail question topic thing request truth advice language tone markdown")

# What it knows
KNOWING = stems(
    "know known find found locate determine verify confirm answer exist contain appear match mention cover include "
    "list help handle see identify state sure certain confident available present there enough sufficient relevant "
    "such information info evidence idea hit"
)
LACKING = stems(
    "lack missing absent unknown unavailable unsure uncertain uncertainty insufficient empty doubt silent "
    "unanswerable nonexistent unlisted inconclusive incomplete unclear"
)
PEOPLE = stems("user customer caller client they he she")

# What it works from
STORES = stems(
    "database db record catalog catalogue inventory crm ledger spreadsheet dataset table row entry registry directory "
    "index log data result kb warehouse roster csv"
)
TEXTS = stems(
    "context document doc passage excerpt snippet chunk source article text transcript file manual handbook faq "
    "policy contract invoice receipt report note reference evidence material page wiki email resume"
)
TOOLS = stems("tool function api apis plugin endpoint")
SOURCES = STORES | TEXTS | TOOLS | LOOKING_UP

# Work that cannot lack an answer
RECASTING = stems("translate localize localise proofread rewrite rephrase paraphrase brainstorm roleplay reformat")
MAKING = stems("write tell compose create invent craft generate continue draft imagine make narrate")
FICTION = stems(
    "story poem joke fiction haiku novel tale lyric song limerick screenplay sonnet slogan fable scene translator "
    "novelist poet storyteller screenwriter songwriter comedian proofreader fantasy creative imaginary narrator"
)
