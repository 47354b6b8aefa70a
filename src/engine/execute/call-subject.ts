import type { Case } from "../../core/model/case.ts";
import { spendOfCall } from "../../core/model/spend.ts";
import type { Transcript } from "../../core/model/transcript.ts";
import { abortable } from "../../core/util/abortable.ts";
import type { Gateway } from "../../gateway/gateway.ts";
import type { Attempt, Subject } from "../../subjects/subject.ts";

type Prices = Pick<Gateway, "costEur">;

/** Has a subject answer one case, and accounts for the cost through `attempt.call`. Nothing is scored. */
export async function callSubject(
  subject: Subject,
  testCase: Case,
  attempt: Attempt,
  prices: Prices,
): Promise<Transcript> {
  const { call } = attempt;
  // A metered subject calls the gateway, which checks the budget (`admit`) and records the cost. For any other
  // subject, both are done here.
  if (subject.metered) return abortable(subject.run(testCase, attempt), call.signal);
  call.admit();
  const answer = await abortable(subject.run(testCase, attempt), call.signal);
  const transcript = await withCost(answer, subject.model, prices);
  // A failed attempt that reports no usage must not count as a call of unknown price.
  if (transcript.usage || !transcript.error) call.record(spendOfCall(transcript.usage, transcript.costEur));
  return transcript;
}

/** Fills in a transcript's cost from its token counts, unless it has a cost already. */
export async function withCost(transcript: Transcript, model: string | undefined, prices: Prices): Promise<Transcript> {
  if (!transcript.usage || model === undefined) return transcript;
  return { ...transcript, costEur: transcript.costEur ?? (await prices.costEur(model, transcript.usage)) };
}
