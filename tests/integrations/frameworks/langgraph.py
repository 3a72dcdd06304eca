from langchain_core.tools import tool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

from groundtrace.integrations.langchain import grounded
from tests.integrations.frameworks.langchain import final_state, scripted
from tests.integrations.shop import QUESTION


def graph_of(run, speak):
    graph = StateGraph(MessagesState).add_node("model", speak).add_node("tools", ToolNode(run.tools(tool)))
    graph.add_edge(START, "model").add_conditional_edges("model", tools_condition).add_edge("tools", "model")
    return graph.compile()


async def drive(run, policy, stream=False):
    model = grounded(scripted(run), policy)

    async def speak(state):
        return {"messages": [await model.ainvoke(state["messages"])]}

    state = await final_state(graph_of(run, speak), [("system", run.system), ("user", QUESTION)], run, stream)
    run.answer, run.history = state["messages"][-1].text, str(state)
