from typing import Any

from google.adk.agents import LlmAgent
from google.adk.agents.run_config import RunConfig, StreamingMode
from google.adk.apps import App
from google.adk.models import BaseLlm, LlmResponse
from google.adk.runners import InMemoryRunner
from google.genai import types

from groundtrace.integrations.adk import GroundingPlugin
from tests.integrations.shop import QUESTION, Call


class Scripted(BaseLlm):
    run: Any

    async def generate_content_async(self, llm_request, stream=False):
        step, _ = self.run.next_step([content.model_dump(exclude_none=True) for content in llm_request.contents])
        if isinstance(step, Call):
            yield LlmResponse(
                content=types.ModelContent(types.Part.from_function_call(name=step.tool, args=step.arguments))
            )
            return
        for piece in (step[:20], step[20:]) if stream else ():
            yield LlmResponse(content=types.ModelContent(piece), partial=True)
        yield LlmResponse(content=types.ModelContent(step))


def scripted(run):
    return Scripted(model="scripted", run=run)


async def drive(run, policy, stream=False, output_type=None):
    tools = [] if output_type and not run.answers_by_tool else run.tools()
    agent = LlmAgent(name="shop", model=scripted(run), instruction=run.system, tools=tools, output_schema=output_type)
    runner = InMemoryRunner(app=App(name="shop", root_agent=agent, plugins=[GroundingPlugin(policy)]))
    place = {"user_id": "u", "session_id": run.conversation_id}
    await runner.session_service.create_session(app_name="shop", **place)
    config = RunConfig(streaming_mode=StreamingMode.SSE if stream else StreamingMode.NONE)
    async for event in runner.run_async(**place, new_message=types.UserContent(QUESTION), run_config=config):
        run.streamed += "".join(part.text or "" for part in event.content.parts) if event.content else ""
    session = await runner.session_service.get_session(app_name="shop", **place)
    run.messages, run.metadata = session, session.events[-1].custom_metadata
    run.answer, run.history = session.events[-1].content.parts[0].text, session.model_dump_json()
