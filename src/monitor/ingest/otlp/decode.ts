import { isRecord } from "../../../core/config/validate.ts";
import { ProofmarkError } from "../../../core/errors.ts";
import { asText } from "../../../core/model/case.ts";
import { exactInteger } from "../../../core/util/long-integers.ts";

export type Attributes = Map<string, unknown>;

/** A span as it was sent, with hex ids and times in milliseconds. */
export interface RawSpan {
  trace: string;
  id: string;
  parent?: string;
  name: string;
  /** The span is the outermost of its process: it has no parent, or its parent is in another process. */
  isEntry: boolean;
  start: number;
  end: number;
  error?: string;
  attributes: Attributes;
  events: { name: string; attributes: Attributes }[];
  resource: Attributes;
}

/** The flag bits that say "the parent is known to be remote". */
const REMOTE_PARENT = 0x300;
const ENTRY_KINDS: unknown[] = [2, 5, "SPAN_KIND_SERVER", "SPAN_KIND_CONSUMER"];
const MAX_NESTING = 32;

/** Reads an export request in OTLP/JSON or protobuf's own JSON form. `rejected` counts spans without valid ids. */
export function readExport(request: unknown): { spans: RawSpan[]; rejected: number } {
  if (!isRecord(request)) throw malformedExport("the request is not an object");
  // OTLP says to ignore unknown keys. These are common mistakes, and ignoring them would silently lose every span.
  const misplaced = ["batches", "resource_spans", "rows"].find((key) => key in request);
  if (misplaced && !request.resourceSpans) throw malformedExport(`it has ${misplaced} in place of resourceSpans`);
  const read = listAt(request, "resourceSpans").flatMap((group) => {
    const resource = attributesOf(listAt(fieldsOf(group.resource), "attributes"));
    return listAt(group, "scopeSpans").flatMap((scope) =>
      listAt(scope, "spans").map((span) => decodeSpan(span, resource)),
    );
  });
  const spans = read.filter((span) => span !== undefined);
  return { spans, rejected: read.length - spans.length };
}

/** The source of a span is the name of the service that sent it. */
export function sourceOf({ resource }: RawSpan): string {
  return asText(resource.get("service.name") ?? "unknown_service");
}

function decodeSpan(span: Record<string, unknown>, resource: Attributes): RawSpan | undefined {
  const [trace, id, parent] = [idOf(span.traceId, 16), idOf(span.spanId, 8), idOf(span.parentSpanId, 8)];
  if (!trace || !id) return undefined;
  const attributes = attributesOf(listAt(span, "attributes"));
  const { code, message } = fieldsOf(span.status);
  const failed = code === 2 || code === "STATUS_CODE_ERROR" || attributes.has("error.type");
  return {
    trace,
    id,
    parent,
    attributes,
    resource,
    name: asText(span.name ?? ""),
    isEntry: !parent || (numberOf(span.flags) & REMOTE_PARENT) === REMOTE_PARENT || ENTRY_KINDS.includes(span.kind),
    start: timeOf(span.startTimeUnixNano),
    end: timeOf(span.endTimeUnixNano),
    error: failed ? asText(message || attributes.get("error.type") || "the span failed") : undefined,
    events: listAt(span, "events").map((event) => ({
      name: asText(event.name),
      attributes: attributesOf(listAt(event, "attributes")),
    })),
  };
}

/** OTLP/JSON writes ids in hex, and protobuf's JSON form writes them in base64. The length tells which it is. */
function idOf(written: unknown, bytes: number): string | undefined {
  if (typeof written !== "string") return undefined;
  const id = Buffer.from(written, written.length === 2 * bytes ? "hex" : "base64");
  return id.length === bytes && id.some(Boolean) ? id.toString("hex") : undefined;
}

/** Converts to milliseconds. Returns 0 if the time is missing or does not fit in 64 bits. */
function timeOf(nanoseconds: unknown): number {
  const time = numberOf(nanoseconds);
  return time > 0 && time <= 2 ** 64 ? time / 1e6 : 0;
}

function attributesOf(pairs: Record<string, unknown>[], depth = 0): Attributes {
  return new Map(pairs.map(({ key, value }) => [asText(key), anyValue(fieldsOf(value), depth)]));
}

function anyValue(value: Record<string, unknown>, depth: number): unknown {
  if (depth > MAX_NESTING) throw malformedExport(`an attribute nests over ${MAX_NESTING} levels deep`);
  if (value.arrayValue) return listAt(fieldsOf(value.arrayValue), "values").map((item) => anyValue(item, depth + 1));
  if (value.kvlistValue) {
    return Object.fromEntries(attributesOf(listAt(fieldsOf(value.kvlistValue), "values"), depth + 1));
  }
  const number = value.intValue ?? value.doubleValue;
  if (number != null) {
    return exactInteger(numberOf(number), typeof value.intValue === "object" ? "" : String(value.intValue));
  }
  const scalar = value.stringValue ?? value.boolValue;
  return typeof scalar === "object" ? undefined : scalar;
}

/** A sender can put any value where an object belongs. Such a value is read as an object with no fields. */
export function fieldsOf(value: unknown): Record<string, unknown> {
  return isRecord(value) ? value : {};
}

export function numberOf(written: unknown): number {
  return typeof written === "object" ? Number.NaN : Number(written);
}

function listAt(holder: Record<string, unknown>, key: string): Record<string, unknown>[] {
  const list = holder[key] ?? [];
  if (Array.isArray(list) && list.every(isRecord)) return list;
  throw malformedExport(`${key} is not a list of objects`);
}

export function malformedExport(why: string): ProofmarkError {
  return new ProofmarkError("invalid_traces", `This is not an OTLP trace export: ${why}`);
}
