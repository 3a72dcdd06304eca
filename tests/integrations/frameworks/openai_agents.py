from agents import Agent, RunConfig, Runner, SQLiteSession, function_tool
from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call

from groundtrace.integrations.openai_agents import GroundedModel
from tests.integrations.shop import QUESTION, Call


def scripted(run):
    def respond(request):
        step, id = run.next_step(request.input)
        is_call = isinstance(step, Call)
        return ModelStep([function_call(step.tool, step.arguments, call_id=id) if is_call else assistant_message(step)])

    return ScriptedModel([ModelStep.respond(respond) for _ in run.script])


async def drive(run, policy, stream=False, output_type=None):
    tools, session = run.tools(function_tool), SQLiteSession("shop")
    model = GroundedModel(scripted(run), policy)
    agent = Agent("shop", instructions=run.system, model=model, tools=tools, output_type=output_type)
    options = {"session": session, "run_config": RunConfig(group_id=run.conversation_id)}
    if stream:
        result = Runner.run_streamed(agent, QUESTION, **options)
        async for event in result.stream_events():
            if event.type == "raw_response_event" and event.data.type == "response.output_text.delta":
                run.streamed += event.data.delta
    else:
        result = await Runner.run(agent, QUESTION, **options)
    run.messages = result.to_input_list()
    run.metadata = run.messages[-1].get("provider_data")
    run.answer, run.history = result.final_output, str(await session.get_items())
