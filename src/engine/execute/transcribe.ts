import { ProofmarkError } from "../../core/errors.ts";
import { type Call, spendOfCall } from "../../core/model/spend.ts";
import type { Transcript } from "../../core/model/transcript.ts";
import { abortable } from "../../core/util/abortable.ts";
import type { Attempt } from "../../subjects/subject.ts";
import type { Job, Plan } from "../plan/plan.ts";

/** Gets a job's transcript: from the subject, or from the row. */
export async function transcribe(plan: Plan, job: Job, attempt: Attempt): Promise<Transcript> {
  const { subject } = job.entrant;
  if (!subject) {
    const { output, id } = job.testCase;
    if (!output) throw new ProofmarkError("dataset_changed", `Case ${id} has lost its output`);
    return output.usage ? priced(plan, job, output) : output;
  }
  const call: Call = attempt.call;
  if (subject.metered) return abortable(subject.run(job.testCase, attempt), call.signal);
  call.admit();
  const transcript = await priced(plan, job, await abortable(subject.run(job.testCase, attempt), call.signal));
  // A failed attempt that reports no usage has no cost to know.
  if (transcript.usage || !transcript.error) call.record(spendOfCall(transcript.usage, transcript.costEur));
  return transcript;
}

export async function priced(
  { gateway }: Plan,
  { entrant: { model } }: Job,
  transcript: Transcript,
): Promise<Transcript> {
  if (!transcript.usage || model === undefined) return transcript;
  return { ...transcript, costEur: transcript.costEur ?? (await gateway.costEur(model, transcript.usage)) };
}
