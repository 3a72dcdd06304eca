from typing import Any

from langchain.agents import create_agent
from langchain.agents.structured_output import ProviderStrategy, ToolStrategy
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver

from groundtrace.integrations.langchain import GroundingMiddleware
from tests.integrations.shop import QUESTION, Call, Run

THREAD = {"configurable": {"thread_id": Run.conversation_id}}


class Scripted(BaseChatModel):
    run: Any
    _llm_type = "scripted"

    def bind_tools(self, tools, **options):
        return self

    def _generate(self, messages, stop=None, run_manager=None, **options):
        step, id = self.run.next_step(messages)
        calls = [{"name": step.tool, "args": step.arguments, "id": id}] if isinstance(step, Call) else []
        return ChatResult(generations=[ChatGeneration(message=AIMessage("" if calls else step, tool_calls=calls))])


def scripted(run):
    return Scripted(run=run)


def build(run, policy, output_type=None):
    return create_agent(
        scripted(run),
        run.tools(tool),
        system_prompt=run.system,
        middleware=[GroundingMiddleware(policy)],
        checkpointer=InMemorySaver(),
        response_format=output_type and (ToolStrategy if run.answers_by_tool else ProviderStrategy)(output_type),
    )


async def final_state(graph, messages, run, stream):
    async for mode, item in graph.astream(
        {"messages": messages}, THREAD, stream_mode=["values", "messages"][: 1 + stream]
    ):
        if mode == "values":
            run.messages = item["messages"]
        elif isinstance(item[0], AIMessage):
            run.streamed += item[0].text
    run.metadata = run.messages[-1].response_metadata
    return {"messages": run.messages}


async def drive(run, policy, stream=False, output_type=None):
    agent = build(run, policy, output_type)
    state = await final_state(agent, [("user", QUESTION)], run, stream)
    run.answer, run.history = state["messages"][-1].text, str(list(agent.get_state_history(THREAD)))
