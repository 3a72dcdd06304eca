"""A real ADK agent, on a set that ADK's own classes wrote."""

import os

import pytest

from groundtrace.evals import HallucinationEvaluator, LocalEvalService

if not os.environ.get("REQUIRE_FRAMEWORKS"):
    pytest.importorskip("google.adk")

from google.adk.agents import LlmAgent
from google.adk.apps import App
from google.adk.evaluation.eval_case import EvalCase, Invocation, SessionInput
from google.adk.evaluation.eval_set import EvalSet
from google.adk.models import BaseLlm, LlmResponse
from google.genai.types import Content, Part


def balance(tool_context):
    """The customer's balance."""
    return {"balance": tool_context.state["cents"] / 100}


class Scripted(BaseLlm):
    async def generate_content_async(self, llm_request, stream=False):
        last = llm_request.contents[-1].parts[0]
        if last.function_response:
            part = Part(text=f"Your balance is ${last.function_response.response['balance']:.2f}. The fee is $3.")
        elif last.text == "Balance?":
            part = Part.from_function_call(name="balance", args={})
        else:
            part = Part(text=f"After {len(llm_request.contents)} messages, your balance is $87.13.")
        yield LlmResponse(content=Content(role="model", parts=[part]))


@pytest.mark.parametrize("wrap", [lambda agent: agent, lambda agent: App(name="bank", root_agent=agent)])
@pytest.mark.parametrize("by_alias", [False, True])
def test_an_adk_agent_runs_in_a_session_with_the_cases_state(tmp_path, wrap, by_alias):
    turns = [Invocation(user_content=Content(role="user", parts=[Part(text=text)])) for text in ("Balance?", "Sure?")]
    case = EvalCase(
        eval_id="a",
        conversation=turns,
        session_input=SessionInput(app_name="bank", user_id="u", state={"cents": 12050}),
    )
    path = tmp_path / "bank.evalset.json"
    path.write_text(EvalSet(eval_set_id="bank", eval_cases=[case]).model_dump_json(by_alias=by_alias))
    agent = LlmAgent(name="teller", model=Scripted(model="scripted"), instruction="The fee is $3.", tools=[balance])

    service = LocalEvalService()
    [result] = service.evaluate(path, service.perform_inference(wrap(agent), path), [HallucinationEvaluator(name="m")])
    assert [(turn.response, turn.metrics["m"].status) for turn in result.invocations] == [
        ("Your balance is $120.50. The fee is $3.", "passed"),
        ("After 5 messages, your balance is $87.13.", "failed"),
    ]
