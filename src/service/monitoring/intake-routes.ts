import { promisify } from "node:util";
import { gunzip, inflate } from "node:zlib";
import type { Context } from "hono";
import { z } from "zod";
import { messageOf, ProofmarkError } from "../../core/errors.ts";
import { redact } from "../../core/util/redact.ts";
import { quote } from "../../core/util/text.ts";
import { encodeReply } from "../../monitor/ingest/otlp/protobuf.ts";
import type { ApiEnv } from "../http/auth.ts";
import { readBytes } from "../http/body.ts";
import { httpStatusOf, toApiError } from "../http/problem.ts";
import { apiRoute, createRouter, json, raw } from "../http/route.ts";
import { INTAKE_LIMITS, requireAtMost } from "../limits.ts";
import { explainForApi } from "../remedies.ts";
import { storeRows, storeSpans } from "./intake.ts";

const PROTOBUF = "application/x-protobuf";
/** The values of google.rpc.Code that an OTLP error can have here. */
const INVALID_ARGUMENT = 3;
const UNAVAILABLE = 14;

const DECOMPRESSORS = new Map([
  ["gzip", promisify(gunzip)],
  ["deflate", promisify(inflate)],
]);

const receiptSchema = z
  .object({
    accepted: z.int().describe("The rows of the request."),
    sampled: z.int().describe("Those that some monitor has now stored."),
    duplicates: z.int().describe("Those that were sampled, and stored before."),
    monitors: z.array(z.string()).describe("The evaluations that watch the source."),
    note: z.string().optional(),
  })
  .meta({ id: "TrafficReceipt" });

export const intakeRoutes = createRouter()
  .openapi(
    apiRoute("ingest", {
      method: "post",
      path: "/v1/traffic",
      summary: "Take in production traffic as { source, rows }; all of it is stored, or none",
      request: { body: raw("The source and its rows", "application/json") },
      responses: { 202: json(receiptSchema, "The traffic is stored") },
    }),
    async (c) => {
      const { service } = c.var;
      using admitted = await admitBody(c);
      const input = { body: admitted.body, monitors: await service.monitors.list() };
      const masked = await service.threads.intake.run("maskRows", input);
      const counts = await storeRows(service, masked);
      const monitors = masked.kept.map(({ monitored }) => monitored.name);
      const note =
        monitors.length > 0 ? undefined : `No monitor watches the source ${quote(masked.source)}, so nothing was kept.`;
      return c.json({ accepted: masked.rowCount, ...counts, monitors, note }, 202);
    },
  )
  .openapi(
    apiRoute("ingest", {
      method: "post",
      path: "/v1/traces",
      summary: "Take in production traffic as an OTLP/HTTP trace export",
      request: { body: raw("The export", PROTOBUF, "application/json") },
      responses: { 200: raw("The spans are stored", PROTOBUF, "application/json") },
    }),
    async (c) => {
      const { service } = c.var;
      const isProtobuf = /protobuf/i.test(c.req.header("content-type") ?? "");
      const reply = (type: "Response" | "Status", message: object, status: number, headers = {}): Response =>
        new Response(isProtobuf ? encodeReply(type, message) : JSON.stringify(message), {
          status,
          headers: { "content-type": isProtobuf ? PROTOBUF : "application/json", ...headers },
        });
      try {
        using admitted = await admitBody(c);
        const input = { body: admitted.body, isProtobuf, monitors: await service.monitors.list() };
        const masked = await service.threads.intake.run("maskSpans", input);
        const rejected = masked.rejected + (await storeSpans(service, masked));
        if (rejected === 0) return reply("Response", {}, 200);
        const { spansPerTrace, traceBytes } = INTAKE_LIMITS;
        const errorMessage = `A span needs valid ids, and a trace holds at most ${spansPerTrace} spans and ${traceBytes} bytes.`;
        return reply("Response", { partialSuccess: { rejectedSpans: String(rejected), errorMessage } }, 200);
      } catch (thrown) {
        // OTLP has its own form for errors. Exporters retry after a 503, but drop their spans after a 500.
        const error = toApiError(thrown);
        const status = httpStatusOf(error) >= 500 ? 503 : httpStatusOf(error);
        if (status === 503) service.log.error({ error: thrown }, "traces not stored");
        const canRetry = status === 429 || status === 503;
        const message = { code: canRetry ? UNAVAILABLE : INVALID_ARGUMENT, message: redact(explainForApi(error)) };
        return reply("Status", message, status, canRetry ? { "retry-after": "2" } : {});
      }
    },
  );

/** Reads the body. It counts against a limit until it is disposed of, so that bodies cannot pile up in memory. */
async function admitBody(c: Context<ApiEnv>): Promise<Disposable & { body: Uint8Array }> {
  const { service } = c.var;
  const body = await decompress(await readBytes(c.req.raw, INTAKE_LIMITS.bodyBytes), c.req.header("content-encoding"));
  if (service.intakeBytes + body.length > INTAKE_LIMITS.bytesInMemory) {
    throw new ProofmarkError("overloaded", "Too much traffic is being taken in at once");
  }
  service.intakeBytes += body.length;
  return {
    body,
    [Symbol.dispose]() {
      service.intakeBytes -= body.length;
    },
  };
}

async function decompress(bytes: Uint8Array, contentEncoding = ""): Promise<Uint8Array> {
  const encoding = contentEncoding.trim().toLowerCase() || "identity";
  if (encoding === "identity") return bytes;
  const decompressor = DECOMPRESSORS.get(encoding);
  const hint = "Send it as gzip, as deflate or plain.";
  if (!decompressor)
    throw new ProofmarkError("invalid_request", `The encoding ${quote(encoding)} is not known`, { hint });
  return decompressor(bytes, { maxOutputLength: INTAKE_LIMITS.bodyBytes }).catch((error) => {
    if (error.code === "ERR_BUFFER_TOO_LARGE") {
      requireAtMost("the bytes of an unpacked body", Infinity, INTAKE_LIMITS.bodyBytes, "Send smaller batches.");
    }
    throw new ProofmarkError("invalid_request", `The body is not ${encoding}: ${messageOf(error)}`, { hint });
  });
}
