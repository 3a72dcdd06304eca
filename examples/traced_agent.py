"""An agent that exports OpenTelemetry traces, and knows nothing of groundtrace.

Its model is a script, so it needs no key, and it makes a real model's mistake: asked about one order, it answers for
a look-alike. Start `groundtrace serve`, run this, and open the server's page. It needs pydantic-ai-slim,
opentelemetry-sdk and opentelemetry-exporter-otlp-proto-http.
"""

from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from pydantic_ai import Agent, InstrumentationSettings, ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel


def recent_receipts(query: str) -> str:
    """Search the latest receipts."""
    return (
        "Order #A-83213 shipped to 9 Elm Row\n"
        "Order #A-88218 shipped to 44 Harrow Lane\n"
        "Order #A-88231 shipped to 2 Kiln Way"
    )


def scripted_model(messages, info):
    if len(messages) == 1:
        return ModelResponse([ToolCallPart("recent_receipts", {"query": "A-88213"})])
    return ModelResponse([TextPart("Order #A-88213 ships to 44 Harrow Lane.")])


provider = TracerProvider()
provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
Agent.instrument_all(InstrumentationSettings(tracer_provider=provider))

agent = Agent(FunctionModel(scripted_model, model_name="scripted"), tools=[recent_receipts])
print(agent.run_sync("Where is order #A-88213 going?").output)
provider.shutdown()
