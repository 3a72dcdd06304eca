from pydantic_ai import Agent, ModelResponse, PromptedOutput, TextPart, ToolCallPart, ToolOutput
from pydantic_ai.models.function import FunctionModel

from groundtrace.integrations.pydantic_ai import Grounding
from tests.integrations.shop import QUESTION, Call


def scripted(run):
    def respond(messages, info):
        step, id = run.next_step(messages)
        return ModelResponse(
            [ToolCallPart(step.tool, step.arguments, id) if isinstance(step, Call) else TextPart(step)]
        )

    return FunctionModel(respond)


async def drive(run, policy, output_type=None):
    agent = Agent(
        scripted(run),
        instructions=run.system,
        tools=run.tools(),
        capabilities=[Grounding(policy)],
        output_type=(ToolOutput(output_type, name="Parcel") if run.answers_by_tool else PromptedOutput(output_type))
        if output_type
        else str,
    )
    result = await agent.run(QUESTION, conversation_id=run.conversation_id)
    run.messages, run.metadata = result.all_messages(), result.response.metadata
    run.answer, run.history = result.output, result.all_messages_json().decode()
