"""Whatever comes in, the outcome is conversations or an `InputError`."""

import copy
import json
import os

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import groundtrace
from groundtrace.conversation import Conversation
from groundtrace.errors import InputError
from groundtrace.formats import read_bytes
from tests.builders import chat, ran, reply, user
from tests.formats import agent_writers, cases, writers
from tests.formats.reading import read

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 300))
quick = settings(
    max_examples=EXAMPLES, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)

DOCUMENTS = [write() for _, write in cases.JSON_WRITERS.values()] + [agent_writers.cline()]
TEXTS = [
    *(json.dumps(document, indent=indent) for document in DOCUMENTS[:3] for indent in (None, 1)),
    writers.react(),
    "question,contexts,answer\nq,\"['a', 'b']\",c\n",
]


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots(value[key])


ALL_SLOTS = [slot for document in DOCUMENTS for slot in slots(document)]
KEYS = st.sampled_from(sorted({key for _, key in ALL_SLOTS if isinstance(key, str)}))
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5)
    | st.integers(0, len(ALL_SLOTS) - 1).map(lambda index: copy.deepcopy(ALL_SLOTS[index][0][ALL_SLOTS[index][1]])),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=4,
)  # fmt: skip
VALUE_LIKE = st.lists(
    st.sampled_from(
        [*"0123456789.,:/-+$€%#@ \n\"'()[]{}<>|*`=eT", "9" * 30, "May ", " pm", "http://", " kg", "²", "٣"]
    ),
    max_size=25,
).map("".join)


def assert_reads(data):
    items = read_bytes(data, "fuzz")
    assert items
    for item in items:
        assert isinstance(item, Conversation | InputError)
        for message in getattr(item, "messages", ()):
            assert isinstance(message.text, str)
            assert all(isinstance(call.name, str) for call in message.calls)
            message.text.encode()


@quick
@given(st.data())
def test_documents_with_parts_replaced(data):
    document = copy.deepcopy(DOCUMENTS[data.draw(st.integers(0, len(DOCUMENTS) - 1))])
    for _ in range(data.draw(st.integers(1, 4))):
        places = list(slots(document))
        parent, key = places[data.draw(st.integers(0, len(places) - 1))]
        parent[data.draw(st.just(key) | KEYS) if isinstance(parent, dict) else key] = data.draw(VALUES)
    assert_reads(json.dumps(document).encode())


@quick
@given(
    st.sampled_from(TEXTS), st.lists(st.tuples(st.floats(0, 1), st.integers(0, 40), st.binary(max_size=4)), max_size=4)
)
def test_files_with_bytes_replaced(text, edits):
    data = text.encode()
    for share, length, inserted in edits:
        start = int(share * len(data))
        data = data[:start] + inserted + data[start + length :]
    assert_reads(data)


@quick
@given(st.sampled_from([b"", b"\x1f\x8b", b"\xff\xfe", b"\n\x09\n\x10", b"{", b"question,answer\n"]), st.binary())
def test_arbitrary_bytes(start, rest):
    assert_reads(start + rest)


@quick
@given(st.text(), st.booleans())
def test_any_text_comes_back_as_it_was_written(text, escaped):
    [conversation], _ = read(json.dumps(chat(user(text), reply(text)), ensure_ascii=escaped))
    assert [message.text for message in conversation.messages] == [text, text]


@quick
@given(VALUE_LIKE, VALUE_LIKE, VALUE_LIKE)
def test_value_parsers_never_crash(question, result, answer):
    report = groundtrace.check(
        chat(user(question), ran("get", result, id=answer), reply(f"It is {answer}")), settings={}
    )
    assert not [item for item in report.unchecked if item.crashed]
