# An app with OpenTelemetry's Python SDK as it comes: only the environment says where traces go.
import json

from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

provider = TracerProvider()
provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
tracer = provider.get_tracer("app")


def message(role, content):
    return json.dumps([{"role": role, "parts": [{"type": "text", "content": content}]}])


with tracer.start_as_current_span("invoke_agent", attributes={"gen_ai.operation.name": "invoke_agent"}):
    tracer.start_span(
        "execute_tool", attributes={"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "lookup"}
    ).end()
    attributes = {
        "gen_ai.operation.name": "chat",
        "gen_ai.input.messages": message("user", "Où est ma commande ?"),
        "gen_ai.output.messages": message("assistant", "It has shipped, thanks."),
        "gen_ai.usage.input_tokens": 120,
        "gen_ai.usage.output_tokens": 0,
    }
    tracer.start_span("chat", attributes=attributes).end()
provider.shutdown()
