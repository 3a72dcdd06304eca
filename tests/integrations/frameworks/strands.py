import json

from strands import Agent, tool
from strands.models import Model

from groundtrace.integrations.strands import GroundingPlugin
from tests.integrations.shop import QUESTION, Call


class Scripted(Model):
    def __init__(self, run):
        self.run = run

    def get_config(self):
        return {}

    def update_config(self, **config):
        raise NotImplementedError

    def structured_output(self, *args, **options):
        raise NotImplementedError

    async def stream(self, messages, *args, **options):
        step, id = self.run.next_step(messages)
        is_call = isinstance(step, Call)
        yield {"messageStart": {"role": "assistant"}}
        yield {"contentBlockStart": {"start": {"toolUse": {"toolUseId": id, "name": step.tool}} if is_call else {}}}
        delta = {"toolUse": {"input": json.dumps(step.arguments)}} if is_call else {"text": step}
        yield {"contentBlockDelta": {"delta": delta}}
        yield {"contentBlockStop": {}}
        yield {"messageStop": {"stopReason": "tool_use" if is_call else "end_turn"}}


scripted = Scripted


async def drive(run, policy, stream=False, output_type=None):
    def show(data="", **event):
        run.streamed += data

    tools, plugins = run.tools(tool), [GroundingPlugin(policy)]
    agent = Agent(model=scripted(run), system_prompt=run.system, tools=tools, plugins=plugins, callback_handler=show)
    result = await agent.invoke_async(QUESTION, structured_output_model=output_type)
    run.messages, run.conversation_id = agent.messages, agent.session_id
    run.metadata = result.message["metadata"].get("custom")
    run.answer, run.history = str(result).strip(), str(agent.messages)
