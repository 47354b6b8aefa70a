import type { Scope } from "../../core/config/scope.ts";
import { isRecord } from "../../core/config/validate.ts";
import { ProofmarkError } from "../../core/errors.ts";
import { transcriptSchema } from "../../core/model/schemas/transcript.ts";
import { valueAt } from "../../core/util/collections.ts";
import { CodeFile } from "../../core/util/hash.ts";
import { WorkerPool } from "../../core/workers/pool.ts";
import { launchProcess } from "../../core/workers/process.ts";
import { requireReady, sharedPool } from "../../core/workers/start.ts";
import type { Grader, Sample } from "../define.ts";
import { requireJsonValue } from "../text/reference.ts";
import { filesOfCommand } from "./custom-files.ts";
import { readReply } from "./custom-reply.ts";
import { type CustomOptions, functionSample } from "./custom-sample.ts";

interface WorkerCode {
  module?: string;
  export?: string;
  python?: string | string[];
  cmd?: string[];
}

interface CallSettings {
  options: CustomOptions;
  timeoutMs: number;
  hasTarget: boolean;
}

/** A check in a `.py` file or a persistent command. All the checks of one file or command share its workers. */
export async function workerGrader(code: WorkerCode, settings: CallSettings, home: Scope): Promise<Grader> {
  const { timeoutMs } = settings;
  const name = code.export ?? (code.cmd ? undefined : "check");
  const { pool, identity } = await start({ ...code, export: name }, timeoutMs, home);
  return {
    identity,
    check: ({ expected }) => requireJsonValue(expected),
    async grade(sample) {
      const guarded = functionSample(sample, settings);
      using lease = pool.lease(sample.call.signal);
      const reply = await lease.call({ kind: "check", export: name, request: requestOf(guarded, sample) }, timeoutMs);
      if ("timedOut" in reply)
        throw failed(`timed out after ${timeoutMs} ms${reply.timedOut && `. ${reply.timedOut}`}`);
      if ("error" in reply) throw failed(`threw: ${reply.error}`);
      if ("invalid" in reply) {
        throw new ProofmarkError("custom_no_score", `The custom evaluator gave no score: ${reply.invalid}`);
      }
      if (isRecord(reply.result)) refuseWithheld(guarded, reply.result.withheld);
      return readReply(reply.result);
    },
  };
}

async function start(
  { cmd, module: path = "", ...code }: WorkerCode,
  startTimeoutMs: number,
  home: Scope & { signal?: AbortSignal },
): Promise<{ pool: WorkerPool; identity: CodeFile }> {
  const expected = { export: code.export, code: "custom_unusable", signal: home.signal } as const;
  if (!cmd) {
    const { startPython } = await import("../../core/workers/python.ts");
    const module = { ...expected, path, python: code.python, startTimeoutMs, sharedBy: "checks" };
    const { pool, hash, ready } = startPython(module, home);
    await ready;
    return { pool, identity: new CodeFile(hash, hash) };
  }
  const command = { cmd, cwd: home.files.directory };
  const pool = sharedPool(
    home,
    ["checks", command],
    () => new WorkerPool(() => launchProcess(command), startTimeoutMs),
  );
  await requireReady(pool, { ...expected, label: cmd.join(" ") });
  return { pool, identity: await filesOfCommand(cmd, home.files) };
}

const TOOL_CALL_FIELDS = Object.keys(transcriptSchema.shape.toolCalls.unwrap().element.shape);

type GuardedSample = ReturnType<typeof functionSample>;

/**
 * A function's sample as JSON, with `null` for what is absent. What throws when a function reads it is left out, and
 * named under `withheld`.
 */
function requestOf(guarded: GuardedSample, { transcript: { extra = {}, extraLost = [] } }: Sample): object {
  const [sample, ofSample] = readable(guarded, Object.keys(guarded));
  const [transcript, ofTranscript] = readable(guarded.transcript, Object.keys(transcriptSchema.shape));
  // With every field there, a worker can tell one that is absent from one that is misspelt.
  transcript.toolCalls &&= guarded.transcript.toolCalls.map((call) => readable(call, TOOL_CALL_FIELDS)[0]);
  const withheld = { sample: ofSample, transcript: ofTranscript, extra: extraLost === true ? ["*"] : extraLost };
  return { ...sample, extra, transcript: { ...transcript, extra }, withheld };
}

function readable(record: object, keys: string[]): [values: Record<string, unknown>, withheld: string[]] {
  const values: Record<string, unknown> = {};
  const withheld: string[] = [];
  for (const key of keys) {
    try {
      values[key] = Reflect.get(record, key) ?? null;
    } catch {
      withheld.push(key);
    }
  }
  return [values, withheld];
}

/** A worker has said that its check read a withheld key. Reading it here throws the error that says why. */
function refuseWithheld(guarded: GuardedSample, withheld: unknown): void {
  if (!Array.isArray(withheld)) return;
  const [place, key] = withheld.map(String);
  Reflect.get(Object(place === "sample" ? guarded : valueAt(guarded, place ?? "")), key ?? "");
}

function failed(how: string): ProofmarkError {
  return new ProofmarkError("evaluator_failed", `The custom evaluator ${how}`, { hint: "" });
}
