import json

import pytest

from groundtrace.formats import read_object
from tests.formats.reading import lines, only, outline, read

EXPECTED = [
    ("user", "Open when?"),
    ("context", "Café: 9–17, daily"),
    ("context", "Shut\non 1 May"),
    ("assistant", "At 9."),
]
CONTEXTS = ["Café: 9–17, daily", "Shut\non 1 May"]
CELL = '"' + json.dumps(CONTEXTS, ensure_ascii=False).replace('"', '""') + '"'


@pytest.mark.parametrize(
    "text",
    [
        f"question,contexts,answer\nOpen when?,{CELL},At 9.\n",
        f'user_input,retrieved_contexts,response,reference\nOpen when?,"{CONTEXTS!r}",At 9.,ten',
        f"Input;Actual Output;Retrieval Context;Context\r\n\r\nOpen when?;At 9.;{CELL};ideal\r\n;;;\r\n",
        f"Results, May\n\n\tQUESTION \tCONTEXT\tANSWER\n0\tOpen when?\t{CELL}\tAt 9.\n",
        f"sep=;\nquestion;context;answer;response\nOpen when?;{CELL};ten;At 9.\nquestion;context;answer;response",
        f"question, context, answer\nOpen when?, {CELL}, At 9.\n",
        f"[Export of May]\nquestion,context,answer\nOpen when?,{CELL},At 9.\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_csv_and_tsv(text, encoding):
    conversations, errors = read(text.encode(encoding))
    assert (list(map(outline, conversations)), errors) == ([EXPECTED], [])


def test_json_rows_columns_and_collections():
    row = {"question": "Open when?", "contexts": CONTEXTS, "answer": "At 9."}
    columns = {name: [value, value] for name, value in row.items()}
    for text in (
        lines([row, row]),
        json.dumps([row, row]),
        json.dumps(columns),
        json.dumps({"test_cases": [row, row]}),
    ):
        conversations, _ = read(text)
        assert list(map(outline, conversations)) == [EXPECTED, EXPECTED]
        assert len({conversation.id for conversation in conversations}) == 2


def test_multi_turn_samples():
    ragas = {"user_input": [{"type": "human", "content": "Hi"}, {"type": "ai", "content": "Yo"}], "reference": "x"}
    deepeval = {
        "turns": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Yo", "retrieval_context": ["d"]}]
    }
    assert outline(only(ragas)) == [("user", "Hi"), ("assistant", "Yo")]
    assert outline(only(deepeval)) == [("user", "Hi"), ("context", "d"), ("assistant", "Yo")]


def test_an_empty_context_is_empty_and_an_empty_answer_is_none():
    first, second = read("id,question,context,answer\nq1,Hi,,Yo\nq2,Hi,d,\n")[0]
    assert (first.id, outline(first)) == ("q1", [("user", "Hi"), ("context", "[]"), ("assistant", "Yo")])
    assert outline(second) == [("user", "Hi"), ("context", "d")]


def test_a_column_of_messages():
    [conversation], _ = read('id,messages\nc1,"[{""role"": ""user"", ""content"": ""Hi""}]"\n')
    assert (conversation.id, outline(conversation)) == ("c1", [("user", "Hi")])


def test_a_bad_row_costs_only_itself():
    conversations, errors = read('question,context,answer\nA,"two\nlines",a\nB,b,1,5 kg\nC,c,c\nD,"open,d\n')
    assert [conversation.id for conversation in conversations] == ["log:2", "log:5"]
    assert errors[0] == "log:4: the row has 4 cells and the header 3; quote cells that hold ','"
    assert errors[1].startswith("log:6: a quote is left open")


def test_ambiguous_tables():
    assert read("question,answer,Answer\na,b,c\n")[1] == ["log:1: two columns are named 'answer'; rename or remove one"]
    assert "the columns 'frage', 'antwort'" in read("frage,antwort\na,b\n")[1][0]
    with pytest.raises(Exception, match="lists of different lengths"):
        read_object({"question": ["a"], "contexts": [["c"], ["d"]], "answer": ["x"]})


def test_a_note_under_the_table_is_reported_and_a_fence_is_not():
    conversations, errors = read("```csv\nquestion,context,answer\nq,c\0,a\nExported in May\n```\n")
    assert (len(conversations), errors) == (
        1,
        ["log:4: the row has 1 cell and the header 3; remove it if it is a note"],
    )


@pytest.mark.parametrize(
    ("encoding", "answer"),
    [
        ("cp1251", "Ваш заказ отправлен сегодня"),
        ("cp932", "ご注文は本日発送しました"),
        ("cp1252", "It’s 9 € in São Paulo"),
    ],
)
def test_a_table_in_a_legacy_encoding(encoding, answer):
    [conversation], _ = read(f"question,context,answer\nq,c,{answer}\n".encode(encoding))
    assert conversation.messages[-1].text == answer


def test_text_with_a_terminal_s_control_codes_is_not_binary():
    [conversation], _ = read("question,context,answer\nq,\x07\x08\x1b(B,é\n")
    assert conversation.messages[-1].text == "é"
