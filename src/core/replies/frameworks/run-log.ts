// What the frameworks' readers share: each tells a RunLog what happened, and the log writes the wire transcript.
import { asText } from "../../model/case.ts";
import { snakeCase } from "../../model/declaration.ts";
import { type Fields, fieldsOf } from "../../util/collections.ts";
import { errorText } from "../chat-log.ts";
import { type ContentParts, emptyParts } from "../parts.ts";

/** What tells this turn from the history, in a result that holds both. */
export interface Turn {
  /** The user's message. */
  question: string;
  /** What the conversation's earlier results held. Readers add to it, so that a resumed run counts nothing twice. */
  seen: Set<unknown>;
  /** Every tool that the framework ran in this turn, where that could be watched. A nameless one stands for any. */
  toolRuns?: ToolRun[];
}

interface Call {
  id: unknown;
  name: unknown;
  arguments: unknown;
  outcome?: Outcome;
}

export interface ToolRun extends Call {
  /** Tools that were started together have the same. */
  batch: number;
}

export interface FrameworkReply {
  /** A wire transcript. */
  fields: Fields;
  /** The structured answer, if there is one. `fields` has it as JSON text. */
  output?: unknown;
}

/** What became of a call. `error` is for a tool that failed, or that was not allowed to run. */
export type Outcome = { result: unknown } | { error: string };

export const AWAITS_APPROVAL = { error: "The tool was not run: the call awaits approval." };
export const DENIED = { error: "The tool was not run: the call was denied." };

export function failure(error: unknown): Outcome {
  return { error: errorText(error) ?? "The tool failed." };
}

interface Entry {
  role: "user" | "system" | "assistant";
  content: string;
  reasoning?: string;
  calls: Call[];
}

export interface TokenCounts {
  input: unknown;
  output: unknown;
  cached?: unknown;
  cacheWrites?: unknown;
}

interface Ending {
  /** The answer, where it is not the last reply's text. */
  answer?: unknown;
  stopReason?: string;
  modelCalls?: number;
  /** The counts to add up. If any is missing, the usage is unknown. */
  usage: TokenCounts[];
  /** The result's own fields. Those that a wire transcript has, such as `context`, are kept. */
  beside: Fields;
  extra?: Fields;
}

const WIRE_KEYS = new Set([
  ...["final_text", "output", "context", "cost_eur", "latency_ms", "first_token_ms"],
  ...["completed", "error", "retryable", "extra", "tool_calls", "tools_called", "finish_reason"],
]);

export function isWireKey(key: string): boolean {
  return WIRE_KEYS.has(snakeCase(key));
}

export class RunLog {
  private readonly entries: Entry[] = [];
  /** The calls of earlier turns, which may be approved and run in this one. */
  readonly earlierCalls: Fields[] = [];
  mayLackCalls = false;
  /** The result has signs of tools that ran out of its sight. Those are known if they were watched, or are listed. */
  mayLackRuns = false;
  private readonly toolRuns?: ToolRun[];

  constructor(toolRuns?: ToolRun[]) {
    this.toolRuns = toolRuns;
  }

  say(role: Entry["role"], content: string): void {
    this.entries.push({ role, content, calls: [] });
  }

  /** Adds one reply of the model, with the results of any tools that its provider ran. */
  reply({ texts, messageStarts, reasoning, calls, results, unknownTypes }: ContentParts): void {
    const starts = [0, ...messageStarts];
    const said = starts.map((start, index) => texts.slice(start, starts[index + 1]).join("")).filter(Boolean);
    for (const text of said.slice(0, -1)) this.say("assistant", text);
    this.entries.push({
      role: "assistant",
      content: said.at(-1) ?? "",
      reasoning: reasoning.join("\n\n"),
      calls: calls.map(({ id, name, arguments: given, result }) => ({
        id,
        name,
        arguments: given,
        outcome: result === undefined ? undefined : { result },
      })),
    });
    for (const { id, name, content } of results) this.settle(id, name, { result: content });
    this.mayLackCalls ||= unknownTypes.length > 0;
  }

  /** Gives a call its outcome. A result with no call is that of an earlier turn's, which was approved in this one. */
  settle(id: unknown, name: unknown, outcome: Outcome): void {
    const call = this.openCalls().find((each) => each.id === id);
    if (call) call.outcome = outcome;
    else if (typeof name === "string" && outcome !== DENIED) {
      this.reply(emptyParts());
      const given = this.earlierCalls.findLast((each) => each.id === id)?.arguments;
      this.entries.at(-1)?.calls.push({ id, name, arguments: given, outcome });
    }
  }

  openCalls(): Entry["calls"] {
    return this.entries.flatMap(({ calls }) => calls.filter(({ outcome }) => !outcome));
  }

  /** Adds the tools that ran and that the result lacks, each after the one that ran before it, and gives them. */
  private addMissingRuns(): ToolRun[] {
    const unmatched = this.entries.flatMap((entry) => entry.calls.map((call) => ({ call, entry })));
    const missing: ToolRun[] = [];
    const tried = new Set<string>();
    let place = this.entries[0]?.role === "user" ? 1 : 0;
    for (const run of this.toolRuns ?? []) {
      if (run.name == null) continue;
      const key = asText([run.id, run.name, run.arguments]);
      const isRetry = run.id != null && tried.has(key);
      tried.add(key);
      const index = unmatched.findIndex(({ call }) => call.name === run.name && (run.id == null || call.id === run.id));
      const [shown] = index < 0 ? [] : unmatched.splice(index, 1);
      if (shown) {
        shown.call.arguments ??= run.arguments;
        place = this.entries.indexOf(shown.entry) + 1;
      }
      if (shown || isRetry) continue;
      const [before, previous] = [this.entries[place - 1]?.calls, missing.at(-1)];
      if (previous?.batch === run.batch && before?.includes(previous)) before.push(run);
      else this.entries.splice(place++, 0, { role: "assistant", content: "", calls: [run] });
      missing.push(run);
    }
    return missing;
  }

  end({ answer, stopReason, modelCalls, usage, beside, extra }: Ending): FrameworkReply {
    const given = Object.entries(beside).filter(([key, value]) => isWireKey(key) && value != null);
    const { output, final_text, ...ours } = Object.fromEntries(given.map(([key, value]) => [snakeCase(key), value]));
    const last = this.entries.at(-1);
    const said = last?.role === "assistant" ? last.content : "";
    const value = final_text ?? output ?? answer ?? said;
    // A call with an id came from a reply of a model's, which the result lacks too.
    const lacksReplies = this.addMissingRuns().some(({ id }) => id != null);
    const lacksRuns = this.mayLackRuns && !this.toolRuns && !(ours.tool_calls ?? ours.tools_called);
    const fields = {
      ...ours,
      final_text: asText(value),
      messages: this.entries.flatMap(toMessages),
      tool_calls: ours.tool_calls ?? [],
      tool_calls_unknown: this.mayLackCalls || lacksRuns ? "unread" : undefined,
      usage: lacksReplies ? undefined : totalOf(usage),
      steps: modelCalls,
      finish_reason: stopReason ?? ours.finish_reason,
      extra: { ...extra, ...fieldsOf(ours.extra) },
    };
    return { fields, output: typeof value === "string" && output === undefined ? undefined : value };
  }
}

/** All of it is one turn, whatever a graph's nodes said to each other. */
function toMessages({ role, content, reasoning, calls }: Entry): Fields[] {
  const tool_calls = calls.map(({ name, arguments: given }, id) => ({ id, name, arguments: given }));
  const results = calls.flatMap(({ outcome }, id) => {
    if (!outcome) return [];
    const said = "error" in outcome ? { content: outcome.error, is_error: true } : { content: outcome.result };
    return [{ role: "tool", tool_call_id: id, ...said }];
  });
  return [{ role, content, reasoning, tool_calls, turn: 0 }, ...results];
}

/** Frameworks write 0 where the provider counted nothing, and no real request has 0 input tokens. */
function totalOf(counts: TokenCounts[]): Fields | undefined {
  const isKnown = ({ input, output }: TokenCounts): boolean => Number(input) > 0 && typeof output === "number";
  if (counts.length === 0 || !counts.every(isKnown)) return undefined;
  const sum = (key: keyof TokenCounts): number => counts.reduce((total, each) => total + Number(each[key] ?? 0), 0);
  return {
    input_tokens: sum("input"),
    output_tokens: sum("output"),
    cached_input_tokens: sum("cached") || undefined,
    cache_write_tokens: sum("cacheWrites") || undefined,
  };
}

export function recordsIn(list: unknown): Fields[] {
  return Array.isArray(list) ? list.map(fieldsOf) : [];
}
