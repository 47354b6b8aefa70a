import { setTimeout as sleep } from "node:timers/promises";
import { ProofmarkError, toProofmarkError } from "../../core/errors.ts";
import { ConnectionError } from "../../core/http/client.ts";
import { GATE_TIMEOUT_MS } from "../../core/model/api.ts";
import type { CaseResult } from "../../core/model/result.ts";
import { EXIT_CODES, type RunRecord } from "../../core/model/run.ts";
import { runRecordSchema } from "../../core/model/schemas/run.ts";
import { abortAfter } from "../../core/util/abortable.ts";
import { interruptSignal } from "../../core/util/interruption.ts";
import { toJson } from "../../core/util/long-integers.ts";
import { failedRun } from "../../engine/index.ts";
import { countNotPassed, FailurePicker } from "../../reports/failures.ts";
import { MARKDOWN_FAILURES } from "../../reports/markdown.ts";
import { printRun } from "../../reports/print.ts";
import { sanitize } from "../../reports/sanitize.ts";
import type { RunRequest } from "../../service/runs/request.ts";
import { duration, type Register, wholeNumber } from "../command.ts";
import { type OutputFlags, withOutputFlags, writeReports } from "../output.ts";
import { Remote, type ServerFlags, withClientWording, withServerFlags } from "../remote.ts";

interface GateFlags extends ServerFlags, OutputFlags {
  subjectVersion?: string;
  draft?: string;
  definitionVersion?: number;
  window?: string;
  timeout?: number;
}

/** The service reports a timeout itself. If it has not done so this long after the deadline, it is given up on. */
const SILENCE_MS = 5000;
/** A server that goes away in the middle of a gate is given this long to come back, as it does in a deploy. */
const RECONNECT_MS = 10_000;
const RETRY_EVERY_MS = 250;

export const register: Register = (command, exit) => {
  withOutputFlags(withServerFlags(command))
    .argument("<name>", "the evaluation")
    .option("--subject-version <version>", "fills {version} in the subject")
    .option("--draft <path>", "run this prompt file or skill folder in place of the subject")
    .option("--definition-version <n>", "the version of the Definition (default: the latest)", wholeNumber(1e9))
    .option("--window <time>", "for a traffic subject: gate the traffic of this long (default: 24h)")
    .option("--timeout <time>", "fail the gate after this long (default: 10m)", duration)
    .action(async (name: string, flags: GateFlags) => {
      const remote = new Remote(flags);
      const record = await runGate(remote, name, flags);
      const { failures, results } = await fetchCases(remote, record, flags);
      const where = record.candidates.length > 0 ? `Results: ${remote.url}/v1/runs/${record.id}` : undefined;
      printRun(record, failures, where, flags);
      await writeReports([{ record, results: () => results }], flags);
      exit(EXIT_CODES[record.classification]);
    });
};

async function runGate(remote: Remote, name: string, flags: GateFlags, mayStartAgain = true): Promise<RunRecord> {
  const key = crypto.randomUUID();
  try {
    return await requestVerdict(remote, name, key, flags);
  } catch (thrown) {
    const error = interruptSignal().aborted ? await cancel(remote, key) : toProofmarkError(thrown);
    // The Definition changed while the service was away, so the earlier run is of an outdated version.
    if (error.code === "idempotency_key_reused" && mayStartAgain) return runGate(remote, name, flags, false);
    return failedRun(name, error);
  }
}

async function requestVerdict(remote: Remote, name: string, key: string, flags: GateFlags): Promise<RunRecord> {
  const body: RunRequest = {
    subject_version: flags.subjectVersion,
    draft: flags.draft === undefined ? undefined : await (await import("../draft-file.ts")).readDraft(flags.draft),
    version: flags.definitionVersion,
    window: flags.window,
    timeout_ms: flags.timeout && Math.ceil(flags.timeout),
  };
  const silenceError = (): Error =>
    new ProofmarkError("gate_timeout", "The service did not answer in time", { hint: "Retry." });
  using deadline = abortAfter((flags.timeout ?? GATE_TIMEOUT_MS) + SILENCE_MS, silenceError, interruptSignal());
  // Every attempt has the same key, so asking again joins the run that is under way.
  const request = { param: { name: encodeURIComponent(name) }, header: { "Idempotency-Key": key }, json: {} };
  // The body is written here, because the client's own JSON cannot hold the long integers that a draft may have.
  const init = { body: toJson(body), signal: deadline.signal };
  for (let lostAt: number | undefined; ; await sleep(RETRY_EVERY_MS)) {
    try {
      const response = await remote.v1.evaluations[":name"].gate.$post(request, { init });
      const record = runRecordSchema.safeParse(await response.json()).data;
      // A 200 from a proxy or from another server must not count as a pass.
      const isVerdict = record?.suite === name && (record.classification === "pass") === (response.status === 200);
      if (!isVerdict) throw remote.unexpected(response.status);
      const reasons = record.reasons.map(withClientWording);
      if (reasons[0]?.code === "shutting_down") throw ProofmarkError.restore(reasons[0]);
      return { ...record, reasons };
    } catch (error) {
      const { code, cause } = toProofmarkError(error);
      if (code === "shutting_down" || (cause instanceof ConnectionError && cause.kind === "broken"))
        lostAt ??= Date.now();
      else if (code !== "server_unreachable") throw error;
      if (lostAt === undefined || Date.now() - lostAt > RECONNECT_MS) throw error;
    }
  }
}

/** Nobody waits for the verdict any more, and the run would go on paying for calls. */
async function cancel(remote: Remote, key: string): Promise<ProofmarkError> {
  const init = { signal: AbortSignal.timeout(SILENCE_MS) };
  let hint = "No run of it is under way.";
  try {
    const { runs } = await remote.read(remote.v1.runs.$get({ query: { idempotency_key: key } }, { init }));
    for (const { id, status } of runs) {
      if (status === "finished") continue;
      await remote.read(remote.v1.runs[":id"].cancel.$post({ param: { id } }, { init }));
      hint = `Run ${id} was cancelled.`;
    }
  } catch {
    hint = "Its run could not be cancelled, and may go on.";
  }
  return new ProofmarkError("interrupted", "The gate was interrupted", { hint });
}

/** The failures worth showing, and the cases that the reports need. If they cannot be fetched, the verdict still stands. */
async function fetchCases(
  remote: Remote,
  record: RunRecord,
  { junit, html }: OutputFlags,
): Promise<{ failures: CaseResult[]; results: CaseResult[] }> {
  const all = record.candidates.length > 0 && (junit ?? html) !== undefined;
  const picker = new FailurePicker(MARKDOWN_FAILURES);
  const results: CaseResult[] = [];
  const status = all ? undefined : "failed,errored";
  try {
    let cursor: string | null = null;
    for (let more = all || countNotPassed(record) > 0; more; ) {
      const query: Record<string, string | undefined> = { limit: "1000", status, cursor: cursor ?? undefined };
      const { cases, next } = await remote.read(remote.v1.runs[":id"].cases.$get({ param: { id: record.id }, query }));
      for (const each of cases) {
        const result = { ...each, error: each.error && withClientWording(each.error) };
        picker.add(result);
        if (all) results.push(result);
      }
      cursor = next;
      more = next !== null;
    }
  } catch (error) {
    console.error(sanitize(`Some cases could not be fetched: ${toProofmarkError(error).message}`));
  }
  return { failures: picker.failures, results: all ? results : picker.failures };
}
