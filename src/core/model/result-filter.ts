import escapeRegExp from "escape-string-regexp";
import { asText } from "./case.ts";
import type { CaseResult } from "./result.ts";

/**
 * Selects results in the same way for the API, the viewer, the dashboard and the report. Every given field must match.
 */
export interface ResultFilter {
  /** The result has one of these statuses. */
  status?: readonly CaseResult["status"][];
  candidate?: string;
  tag?: string;
  /** The check of this name failed. */
  check?: string;
  /** This text occurs in one of the result's `searchTexts`, in upper or lower case. It is not a pattern. */
  search?: string;
}

export function resultMatcher({
  status,
  candidate,
  tag,
  check,
  search,
}: ResultFilter): (result: CaseResult) => boolean {
  const phrase = search ? new RegExp(escapeRegExp(search), "iu") : undefined;
  return (result) =>
    (status === undefined || status.includes(result.status)) &&
    (candidate === undefined || candidate === result.candidate) &&
    (tag === undefined || result.tags?.includes(tag) === true) &&
    (check === undefined || failedChecks(result).includes(check)) &&
    (phrase === undefined || searchTexts(result).some((text) => phrase.test(text)));
}

export function failedChecks({ scores }: CaseResult): string[] {
  return scores.filter(({ passed }) => passed === false).map(({ name }) => name);
}

/** The texts of a result that a search looks through. */
function searchTexts({ id, input, conversation = [], expected, transcript, scores, error }: CaseResult): string[] {
  const texts = [id, input, asText(expected ?? ""), transcript?.finalText ?? "", error?.message ?? ""];
  if (transcript?.reasoning) texts.push(transcript.reasoning);
  for (const { comment } of scores) texts.push(comment);
  for (const { content } of [...conversation, ...(transcript?.messages ?? [])]) texts.push(content);
  for (const { text } of transcript?.context ?? []) texts.push(text);
  for (const call of transcript?.toolCalls ?? []) texts.push(call.name, asText(call.arguments), asText(call.result));
  return texts;
}
