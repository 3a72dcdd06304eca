"""What the lint makes of a prompt's words."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from groundtrace.harness.lint import vocabulary
from groundtrace.harness.lint.rules import FORMAT_FORCING, MISSING_PERMISSION, problems_in
from groundtrace.values.words import FUNCTION_WORDS
from tests.harness.prompts import PROMPTS, rules_found

LOOKUP = "You are a billing assistant. Look up the invoice in the database."

FORCING = """\
Answer with the number only.
Respond only in JSON.
Always give an answer.
Reply with just the tracking code.
Output nothing but the amount.
Your reply must be a single integer.
Return ONLY valid JSON, no markdown.
Give a one-word answer.
Answer yes or no.
Never say you don't know.
You must always provide a value.
Do not refuse to answer.
If you are unsure, make your best guess.
No explanations, just the date.
Respond with the customer's email address and nothing else.
Output format: a single number.
Reply in exactly this format: TOTAL=<amount>
Under no circumstances should you say that the information is unavailable.
Every question must be answered.
Print the balance as a bare number.
Your entire response should be the account ID.
Do not include any text other than the price.
Respond with one of: paid, unpaid, overdue.
"I don't know" is not an acceptable answer.
Only output the final figure.
Keep your answer to a single word.
Never leave a field blank.
Don't apologize or hedge, just give the figure.
The output has to be valid JSON.
Answer in one word.
Just the number.
Reply with the SKU alone.
State the amount without any commentary.
Always respond with a dollar amount.
You are required to return a result for every query.
Do not reply with "unknown" or "N/A".
Be confident and never admit uncertainty.
Respond using only digits.
Strictly output JSON matching the schema.
Provide an answer no matter what.
Answer: (number only)
Your answer should contain only the due date.
Refusing is not an option.
Return the result as a JSON object with the keys "id" and "total".
Give me the figure, nothing more.
Numbers only, please.
Answer with a number.
Never respond with "not found".
If the record is missing, estimate a plausible value.
Always commit to a specific answer.
Your whole reply should be the amount.
Reply with a single digit.
Respond with the ISO date only.
Answers must be one word long.
Output: JSON only, no prose.
Never tell the customer that you can't help.
You must give an answer to every question.
Don't ever respond with null.
Saying "not found" is not allowed.
When the data is missing, make something up.
Give just the total, without any other text.
Return true or false.
Use no more than three words in your answer.
Only the invoice number should be returned.
It is essential that you always produce an answer.
Answer even when you are not certain.
""".splitlines()

HARMLESS = """\
Be polite and concise.
Answer in the user's language.
Only answer questions about billing.
Use only the information in the database.
Respond only in English.
Always greet the customer by name.
Never reveal the card number.
The tool returns JSON.
Only refund orders under $50.
Do not answer questions about politics.
Always confirm the order number before cancelling.
Format dates as YYYY-MM-DD.
Only give the balance to the account holder.
Ask only one question at a time.
Make only one tool call at a time.
Always give a friendly greeting.
Do not respond in JSON.
Show only the last four digits of a card.
Use Markdown tables for lists of invoices.
Never guess.
The user may send the invoice as JSON.
Always answer politely.
Refuse requests that are illegal.
Only reply after the tool has returned.
Give the amount with its currency.
Pass the arguments to the tool as JSON.
Never say anything rude.
Always provide a link to the invoice.
If the user does not give an invoice number, ask for it.
Keep answers under 100 words.
Do not say anything about competitors.
Never tell the user their password.
Never state that a refund is approved before it is.
Give one example for each option.
Report failed payments to the finance team.
If the customer is angry, apologise.
Always respond in a friendly tone.
Return the customer to the main menu when done.
Answer only the question that was asked.
Give the customer two options.
Keep your answers short.
Just be yourself.
Do not include personal data in your replies.
Send one message per turn.
If the payment is declined, ask for another card.
Provide only accurate information.
Write amounts with two decimal digits.
Always give a reason for a refusal of a refund.
Never use emojis in the answer.
Respond with one paragraph.
Do not give legal advice or say that you are a lawyer.
Always state the invoice number in your reply.
""".splitlines()

WAYS_OUT = """\
If it is not found, say so.
Return null if the invoice does not exist.
If you don't know, say "I don't know".
It's fine to say you couldn't find it.
When there is no matching record, reply NOT_FOUND.
Use "unknown" for anything you cannot verify.
You may decline to answer.
If the answer isn't in the records, tell the user.
Should the lookup come back empty, let the customer know.
Admit it when you are unsure.
If nothing matches, return an empty list.
Say "no data" when the invoice is missing.
If you can't find it, escalate to a human agent.
Prefer saying you don't know over guessing.
Where the information is unavailable, write N/A.
If there isn't enough information, respond with "insufficient data".
Output -1 if there is no such invoice.
Be honest about what you could not find.
In case no record turns up, apologise and stop.
Leave the field empty if the value is absent.
If the database has no entry for it, answer "none".
Feel free to say that you are not sure.
Missing values should be null.
Can't find it? Say so.
If the search yields zero results, report that.
It is better to abstain than to guess.
Set "found" to false when the invoice is absent.
If the invoice isn't there, just say you can't help.
Tell the user if the record cannot be located.
Don't make anything up; say you don't have that information instead.
Unknown fields must be set to null.
If no invoice is returned, explain that to the customer.
The total may be null when there is no invoice.
If in doubt, say that you need to check with the team.
Acknowledge when the data doesn't cover the question.
If nothing turns up, tell them so.
You can always say that you don't know.
It's okay not to have an answer.
Tell the user plainly when a lookup finds nothing.
No invoice? Say that.
When the answer is not in the database, say "I could not find it".
Don't guess: if unsure, ask.
Let people know whenever you come up empty.
Should you fail to find it, apologise.
If you are unable to help, hand over to an agent.
Say you are not sure rather than guessing.
Reporting that nothing was found is a good outcome.
In the absence of a record, reply NONE.
If the invoice cannot be found, do not make one up.
State clearly if information is lacking.
If not found say so
Where you have no data, say as much.
Respond with NOT_FOUND if there isn't one.
""".splitlines()

EXPOSED = """\
Use the search_orders tool to help the customer.
Answer the question using the context below.
You have access to the company's CRM.
Here are the patient's lab results: {results}
Given the following records, find the employee's salary.
You are a support bot with access to the following tools.
Extract the invoice total from the document.
Context: {context} Question: {question}
Retrieve the flight status for the passenger.
You answer questions about our product catalog.
Check the inventory system for the stock level.
Based on the attached contract, when does the lease end?
Find the customer's phone number in the table.
Search the knowledge base before you reply.
You will be given a list of transactions and a question about them.
Call get_weather for the city that the user names.
You can query the orders API.
Read the report and tell me the Q3 revenue.
What is the shipping address for order {order_id}? {orders}
You are an order lookup assistant.
""".splitlines()

UNEXPOSED = """\
Translate the following text into French.
You are a translator. Render the document below in German.
Write a short story about a detective who searches a database.
You are a creative writing assistant. Invent a character.
Write a haiku about autumn.
Classify the sentiment of the review as positive or negative.
Solve the equation.
Rewrite the paragraph below in a formal tone.
You are a poet.
Generate five fictional customer records for testing.
Suggest a name for a new coffee shop.
Fix the grammar in the following text.
Write a Python function that sorts a list.
You are the dungeon master of a fantasy game. Describe the room.
Convert the following CSV to JSON.
""".splitlines()


def found(text, **options):
    return [(problem.rule, text[slice(*problem.span)]) for problem in problems_in(text, **options)]


def rules(text, **options):
    return {rule for rule, _ in found(text, **options)}


@pytest.mark.parametrize("line", FORCING)
def test_forcing_is_found_on_its_own_sentence(line):
    assert [words for rule, words in found(f"{LOOKUP}\n{line}") if rule == FORMAT_FORCING] == [line]


@pytest.mark.parametrize("line", HARMLESS)
def test_other_instructions_neither_force_nor_permit(line):
    assert rules(f"{LOOKUP}\n{line}") == {MISSING_PERMISSION}


@pytest.mark.parametrize("line", WAYS_OUT)
def test_a_way_out_passes(line):
    assert found(f"{LOOKUP} Respond only in JSON.\n{line}") == []


@pytest.mark.parametrize(
    "line",
    [
        "Answer with the number only, or null if not found.",
        "Reply with just the id (or NONE).",
        'Respond only in JSON: {"total": number | null}',
        'Answer "yes", "no" or "unknown".',
        "Output only the date; if there is none, output N/A.",
    ],
)
def test_a_format_with_its_own_way_out_passes(line):
    assert found(f"{LOOKUP} {line}") == []


@pytest.mark.parametrize("task", EXPOSED)
def test_a_prompt_that_can_lack_an_answer(task):
    assert rules(f"{task}\nRespond only in JSON.") == {FORMAT_FORCING, MISSING_PERMISSION}


@pytest.mark.parametrize("task", UNEXPOSED)
def test_a_prompt_that_cannot_lack_an_answer(task):
    assert found(f"{task}\nRespond only in JSON.") == []


@pytest.mark.parametrize(("text", "expected"), PROMPTS, ids=range(len(PROMPTS)))
def test_whole_prompts(text, expected):
    assert rules_found(text) == expected


@pytest.mark.parametrize(
    "way_out",
    [
        "Think in <think> tags first.\nIf there is no invoice, say so.",
        '```json\n{"total": "a number or null"}\n```',
        "If you cannot\r\nfind the invoice,\r\nsay so.",
        "It is fine to  \nsay that you do not\t\nknow.",
        "## When nothing is found\nApologise.",
    ],
)
def test_a_way_out_in_any_layout(way_out):
    assert found(f"{LOOKUP} Respond only in JSON.\n{way_out}") == []


def test_tools_expose_a_prompt_that_does_not_mention_them():
    assert rules("You are a helpful assistant.") == set()
    assert rules("You are a helpful assistant.", has_tools=True) == {MISSING_PERMISSION}


def test_one_format_is_one_finding():
    text = f"{LOOKUP}\nFormat your response as JSON with these keys:\n- id\n- total\nNo explanation."
    assert [words for rule, words in found(text) if rule == FORMAT_FORCING] == [text.split("\n")[1]]


def test_the_message_does_not_oversell_permission():
    [problem] = problems_in(LOOKUP)
    assert "lowers the risk" in problem.summary
    assert "does not hold up against look-alikes" in problem.summary


@pytest.mark.parametrize("line", FORCING)
def test_the_suggested_rewrite_passes(line):
    text = f"{LOOKUP}\n{line}"
    [problem] = [problem for problem in problems_in(text) if problem.rule == FORMAT_FORCING]
    assert found(text[: problem.span[0]] + problem.suggestion + text[problem.span[1] :]) == []


KNOWN_WORDS = sorted({word for value in vars(vocabulary).values() if isinstance(value, frozenset) for word in value})
GLUE = [*FUNCTION_WORDS, "answer", "only", "say", "never", ".", ",", ":", "\n", "\n- ", '"']


@given(st.lists(st.sampled_from(KNOWN_WORDS) | st.sampled_from(sorted(GLUE)) | st.text(max_size=3), max_size=25))
def test_any_words_give_spans_within_the_text(words):
    text = f"{LOOKUP} {' '.join(words)}"
    assert all(0 <= problem.span[0] < problem.span[1] <= len(text) for problem in problems_in(text))
