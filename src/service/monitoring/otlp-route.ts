import { messageOf } from "../../core/errors.ts";
import { redact } from "../../core/util/redact.ts";
import { malformed, readExport, sourceOf } from "../../monitor/ingest/otlp/decode.ts";
import { decodeRequest, encodeReply } from "../../monitor/ingest/otlp/protobuf.ts";
import { parseJsonBody } from "../http/body.ts";
import { httpStatusOf, toApiError } from "../http/problem.ts";
import { route } from "../http/route.ts";
import { admit, INTAKE, requireRoom } from "./intake.ts";
import { storeSpans } from "./traces.ts";
import { listWatches } from "./watches.ts";

const PROTOBUF = "application/x-protobuf";
/** Of google.rpc.Code. */
const INVALID_ARGUMENT = 3;
const UNAVAILABLE = 14;

export const otlpRoute = route({
  method: "post",
  path: "/v1/traces",
  role: "ingest",
  summary: "Take in production traffic as an OTLP/HTTP trace export",
  accepts: [PROTOBUF, "application/json"],
  maxBytes: INTAKE.bodyBytes,
  responses: { 200: PROTOBUF },
  async handle({ c, service, bytes }) {
    const isProtobuf = /protobuf/i.test(c.req.header("content-type") ?? "");
    const reply = (
      type: "Response" | "Status",
      message: object,
      init: { status: number; headers?: object },
    ): Response =>
      new Response(isProtobuf ? encodeReply(type, message) : JSON.stringify(message), {
        status: init.status,
        headers: { "content-type": isProtobuf ? PROTOBUF : "application/json", ...init.headers },
      });
    try {
      using admitted = await admit({ c, bytes });
      const { body } = admitted;
      const exports = [isProtobuf ? decode(body) : parseJsonBody(body)].flat().map(readExport);
      const spans = exports.flatMap((each) => each.spans);
      const sources = new Set<string | undefined>(spans.map(sourceOf));
      const watches = (await listWatches(service)).filter(({ settings }) => sources.has(settings.traffic));
      await requireRoom(service, watches);
      const rejected = exports.reduce((sum, each) => sum + each.rejected, await storeSpans(service, watches, spans));
      const errorMessage = `A span needs valid ids, and a trace holds at most ${INTAKE.spansPerTrace} spans and ${INTAKE.traceBytes} bytes.`;
      return reply(
        "Response",
        rejected > 0 ? { partialSuccess: { rejectedSpans: String(rejected), errorMessage } } : {},
        { status: 200 },
      );
    } catch (thrown) {
      const error = toApiError(thrown);
      // Exporters retry a 503, and drop their spans on a 500.
      const status = httpStatusOf(error) >= 500 ? 503 : httpStatusOf(error);
      if (status === 503) service.log.error({ error: thrown }, "traces not stored");
      const retries = status === 429 || status === 503;
      const message = { code: retries ? UNAVAILABLE : INVALID_ARGUMENT, message: redact(error.message) };
      return reply("Status", message, { status, headers: retries ? { "retry-after": "2" } : {} });
    }
  },
});

function decode(body: Uint8Array): unknown {
  try {
    return decodeRequest(body);
  } catch (error) {
    throw malformed(messageOf(error));
  }
}
