import type protobuf from "protobufjs";

/** The part of opentelemetry.proto.collector.trace.v1 that is read here, and the error body. */
const SCHEMA = `syntax = "proto3";
message Request { repeated ResourceSpans resourceSpans = 1; }
message ResourceSpans { Resource resource = 1; repeated ScopeSpans scopeSpans = 2; }
message Resource { repeated KeyValue attributes = 1; }
message ScopeSpans { repeated Span spans = 2; }
message Span {
  bytes traceId = 1; bytes spanId = 2; bytes parentSpanId = 4; string name = 5; int32 kind = 6;
  fixed64 startTimeUnixNano = 7; fixed64 endTimeUnixNano = 8;
  repeated KeyValue attributes = 9; repeated Event events = 11; SpanStatus status = 15; fixed32 flags = 16;
}
message Event { string name = 2; repeated KeyValue attributes = 3; }
message SpanStatus { string message = 2; int32 code = 3; }
message KeyValue { string key = 1; AnyValue value = 2; }
message AnyValue {
  oneof value {
    string stringValue = 1; bool boolValue = 2; int64 intValue = 3; double doubleValue = 4;
    ArrayValue arrayValue = 5; KeyValueList kvlistValue = 6;
  }
}
message ArrayValue { repeated AnyValue values = 1; }
message KeyValueList { repeated KeyValue values = 1; }
message Response { PartialSuccess partialSuccess = 1; }
message PartialSuccess { int64 rejectedSpans = 1; string errorMessage = 2; }
message Status { int32 code = 1; string message = 2; }`;

let root: protobuf.Root | undefined;

/** Every thread of the service imports this file, and few of them need the library. */
function typeOf(name: string): protobuf.Type {
  root ??= (require("protobufjs") as typeof protobuf).parse(SCHEMA).root;
  return root.lookupType(name);
}

/** Decodes an export request to the shape of its JSON form, which `readExport` reads. */
export function decodeRequest(bytes: Uint8Array): unknown {
  const type = typeOf("Request");
  return type.toObject(type.decode(bytes), { longs: String, bytes: String });
}

export function encodeReply(name: "Response" | "Status", reply: object): Uint8Array {
  const type = typeOf(name);
  return type.encode(type.fromObject(reply)).finish();
}
