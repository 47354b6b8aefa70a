import { setTimeout as sleep } from "node:timers/promises";
import { ProofmarkError, toProofmarkError } from "../../core/errors.ts";
import type { CaseResult } from "../../core/model/result.ts";
import { EXIT_CODES, type RunRecord } from "../../core/model/run.ts";
import { abortAfter } from "../../core/util/abortable.ts";
import { interruption } from "../../core/util/interruption.ts";
import { failedRun } from "../../engine/run.ts";
import { countNotPassed, FailurePicker } from "../../reports/failures.ts";
import { MARKDOWN_FAILURES } from "../../reports/markdown.ts";
import { plain } from "../../reports/plain.ts";
import { printRun } from "../../reports/print.ts";
import { GATE_TIMEOUT_MS, type RunRequest } from "../../service/runs/request.ts";
import { duration, type Register, wholeNumber } from "../command.ts";
import { type OutputFlags, withOutputFlags, writeReports } from "../output.ts";
import { evaluationPath, Remote, type ServerFlags, withServerFlags } from "../remote.ts";

interface Flags extends ServerFlags, OutputFlags {
  subjectVersion?: string;
  draft?: string;
  definitionVersion?: number;
  window?: string;
  timeout?: number;
}

/** The service answers a timeout itself; this is for one that has gone silent. */
const SILENCE_MS = 5000;
/** A server that goes away in the middle of a gate is given this long to come back, as it does in a deploy. */
const COMEBACK_MS = 10_000;

export const register: Register = (command, exit) => {
  withOutputFlags(withServerFlags(command))
    .argument("<name>", "the evaluation")
    .option("--subject-version <version>", "fills {version} in the subject")
    .option("--draft <path>", "run this prompt file or skill folder in place of the subject")
    .option("--definition-version <n>", "the version of the Definition (default: the latest)", wholeNumber(1e9))
    .option("--window <time>", "for a traffic subject: gate the traffic of this long (default: 24h)")
    .option("--timeout <time>", "fail the gate after this long (default: 10m)", duration)
    .action(async (name: string, flags: Flags) => {
      const remote = new Remote(flags);
      const record = await verdictOf(remote, name, flags);
      const { failures, results } = await fetchCases(remote, record, flags);
      const where = record.candidates.length > 0 ? `Results: ${remote.url}/v1/runs/${record.id}` : undefined;
      printRun(record, failures, where, flags);
      await writeReports([{ record, results: () => results }], flags);
      exit(EXIT_CODES[record.classification]);
    });
};

async function verdictOf(remote: Remote, name: string, flags: Flags, mayStartAgain = true): Promise<RunRecord> {
  const key = crypto.randomUUID();
  try {
    return await askGate(remote, name, key, flags);
  } catch (thrown) {
    const error = interruption().aborted ? await cancel(remote, key) : toProofmarkError(thrown);
    // The Definition changed while the service was away, so the run that was under way no longer answers for it.
    if (error.code === "idempotency_key_reused" && mayStartAgain) return verdictOf(remote, name, flags, false);
    return failedRun(name, error);
  }
}

async function askGate(remote: Remote, name: string, key: string, flags: Flags): Promise<RunRecord> {
  const body: RunRequest = {
    subject_version: flags.subjectVersion,
    draft: flags.draft === undefined ? undefined : await (await import("../draft-file.ts")).readDraft(flags.draft),
    version: flags.definitionVersion,
    window: flags.window,
    timeout_ms: flags.timeout && Math.ceil(flags.timeout),
  };
  const silent = (): Error =>
    new ProofmarkError("gate_timeout", "The service did not answer in time", { hint: "Retry." });
  using patience = abortAfter((flags.timeout ?? GATE_TIMEOUT_MS) + SILENCE_MS, silent, interruption());
  // With one key for every try, asking again joins the run that is under way.
  const headers = { "idempotency-key": key };
  const sending = { body, headers, signal: patience.signal };
  for (let lostAt: number | undefined; ; await sleep(250)) {
    try {
      const { status, body: answer } = await remote.send("POST", `${evaluationPath(name)}/gate`, sending);
      if (!isVerdictOn(name, answer, status)) throw remote.unexpected(status);
      if (answer.reasons[0]?.code === "shutting_down") throw ProofmarkError.restore(answer.reasons[0]);
      return answer;
    } catch (error) {
      const { code, cause } = Object(error);
      if (code === "shutting_down" || cause?.code === "ECONNRESET") lostAt ??= Date.now();
      else if (code !== "server_unreachable") throw error;
      if (lostAt === undefined || Date.now() - lostAt > COMEBACK_MS) throw error;
    }
  }
}

/** Nobody waits for the verdict any more, and the run would go on paying for calls. */
async function cancel(remote: Remote, key: string): Promise<ProofmarkError> {
  const signal = AbortSignal.timeout(SILENCE_MS);
  let hint = "No run of it is under way.";
  try {
    const { body } = await remote.send("GET", `/v1/runs?idempotency_key=${key}`, { signal });
    for (const { id, status } of (body as { runs: { id: string; status: string }[] }).runs) {
      if (status === "finished") continue;
      await remote.send("POST", `/v1/runs/${id}/cancel`, { signal });
      hint = `Run ${id} was cancelled.`;
    }
  } catch {
    hint = "Its run could not be cancelled, and may go on.";
  }
  return new ProofmarkError("interrupted", "The gate was interrupted", { hint });
}

/** A proxy's or another server's 200 is not a pass. */
function isVerdictOn(name: string, body: unknown, status: number): body is RunRecord {
  const { format, suite, classification, candidates, reasons } = Object(body);
  const whole = format === 1 && suite === name && Array.isArray(candidates) && Array.isArray(reasons);
  return whole && Object.hasOwn(EXIT_CODES, classification) && (classification === "pass") === (status === 200);
}

/** The failures worth showing, and the cases that the reports need. The verdict stands without them. */
async function fetchCases(
  remote: Remote,
  record: RunRecord,
  { junit, html }: OutputFlags,
): Promise<{ failures: CaseResult[]; results: CaseResult[] }> {
  const all = record.candidates.length > 0 && (junit ?? html) !== undefined;
  const picker = new FailurePicker(MARKDOWN_FAILURES);
  const results: CaseResult[] = [];
  const query = new URLSearchParams({ limit: "1000", ...(!all && { status: "failed,errored" }) });
  try {
    for (let more = all || countNotPassed(record) > 0; more; ) {
      const path = `/v1/runs/${record.id}/cases?${query}`;
      const { cases, next } = await remote.json<{ cases: CaseResult[]; next: string | null }>("GET", path);
      for (const result of cases) picker.add(result);
      if (all) results.push(...cases);
      query.set("cursor", String(next));
      more = next !== null;
    }
  } catch (error) {
    console.error(plain(`Some cases could not be fetched: ${toProofmarkError(error).message}`));
  }
  return { failures: picker.failures, results: all ? results : picker.failures };
}
