import { html } from "hono/html";
import type { CaseResult } from "../../core/model/result.ts";
import type { RunRecord } from "../../core/model/run.ts";
import type { Score } from "../../core/model/score.ts";
import { deepEqual } from "../../core/util/collections.ts";
import { formatCount, formatDuration, formatEur, formatValue } from "../../reports/format.ts";
import type { Links } from "../links.ts";
import {
  badge,
  type Content,
  counted,
  fold,
  formatTime,
  type Html,
  heading,
  link,
  prose,
  tag,
  visible,
} from "../parts.ts";
import { candidatesOf, STATUS_TONES } from "./cases.ts";
import { conversation, structured } from "./conversation.ts";
import { difference, signedLines } from "./difference.ts";

/** More for a Score to show, such as the buttons that label a judge's verdict. */
export type ScoreExtra = (result: CaseResult, score: Score) => Content;

export interface Column {
  title: string;
  result: CaseResult;
  extra?: ScoreExtra;
}

export function caseHeading(record: RunRecord, id: string, links: Links, list: string, actions: Content): Html {
  const run = link(links.run(record.id), `${record.suite}, ${formatTime(record.startedAt)}`);
  return heading([run, link(list, "Cases")], id, actions);
}

/** One run's results of a case, by candidate and then by trial. */
export function columnsOf(record: RunRecord, results: CaseResult[], extra?: ScoreExtra): Column[] {
  const candidates = candidatesOf(
    record,
    results.map(({ candidate }) => candidate),
  );
  const repeated = results.some(({ trial }) => trial !== 1);
  return results
    .toSorted((a, b) => candidates.indexOf(a.candidate) - candidates.indexOf(b.candidate) || a.trial - b.trial)
    .map((result) => ({
      result,
      extra,
      title: repeated ? `${result.candidate}, trial ${result.trial}` : result.candidate,
    }));
}

/** What was asked, then every answer side by side. */
export function caseView(columns: Column[]): Content {
  const first = columns[0]?.result;
  if (!first) return undefined;
  const tags = first.tags?.map(tag);
  return [
    html`<section class="card question"><div><h2>Input${tags}</h2>${prose(first.input)}</div>${first.expected != null && html`<div><h2>Expected</h2>${expectedValue(first)}</div>`}</section>`,
    html`<div class="answers">${columns.map((column) => answer(column, first))}</div>`,
  ];
}

function expectedValue({ expected }: CaseResult): Content {
  return typeof expected === "string" ? prose(expected) : structured(expected);
}

function answer({ title, result, extra }: Column, first: CaseResult): Html {
  const { status, score, scores, transcript, error, input, expected } = result;
  const failedFirst = scores.toSorted((a, b) => Number(b.passed === false) - Number(a.passed === false));
  const verdict = [
    score !== null && html`<small>score</small> ${formatValue(score, "METRIC")} `,
    badge(STATUS_TONES[status], status),
  ];
  const checks = [
    error && html`<li><div>${badge("warn", "error")} <code>${error.code}</code></div>${prose(error.message)}</li>`,
    failedFirst.map((each) => scoreItem(each, extra?.(result, each))),
  ];
  return html`<article class="card answer"><header><h2>${visible(title)}</h2><div>${verdict}</div></header><div class="padded"><ul class="checks">${checks}</ul>${difference(result)}</div><div class="padded">${[
    input !== first.input && fold("Its input differs", prose(input), true),
    !deepEqual(expected, first.expected) && fold("Its expected value differs", expectedValue(result), true),
    transcript ? conversation(transcript) : html`<p class="quiet">The subject gave no transcript.</p>`,
    usage(result),
  ]}</div></article>`;
}

function scoreItem(score: Score, extra: Content): Html {
  const { name, value, dataType, source, comment, passed, failHard, weight, details } = score;
  const mark = passed === undefined ? badge("quiet", "graded") : passed ? badge("good", "pass") : badge("bad", "fail");
  const traits = [source === "JUDGE" && "judge", failHard && "must pass", weight !== undefined && `weight ${weight}`];
  const text = comment.includes("(- expected, + actual)\n") ? signedLines(comment.split("\n")) : prose(comment);
  return html`<li><div>${mark} <b>${visible(name)}</b>${dataType !== "BOOLEAN" && html` <span>${formatValue(value, source)}</span>`}${traits.map((trait) => trait && tag(trait))}</div>${comment !== "" && text}${details && fold("Details", structured(details))}${extra}</li>`;
}

function usage({ transcript }: CaseResult): Content {
  const { latencyMs, usage: tokens, costEur, toolCalls = [] } = transcript ?? {};
  const known = [
    toolCalls.length > 0 && counted(toolCalls.length, "tool call"),
    latencyMs !== undefined && formatDuration(latencyMs),
    tokens && `${formatCount(tokens.inputTokens)} tokens in, ${formatCount(tokens.outputTokens)} out`,
    costEur !== undefined && formatEur(costEur),
  ].filter(Boolean);
  return known.length > 0 && html`<p class="quiet usage">${known.join(" · ")}</p>`;
}
