import { isRecord } from "../../core/config/validate.ts";
import type { Passage, Transcript } from "../../core/model/transcript.ts";
import { getOrCreate } from "../../core/util/collections.ts";
import { readJson } from "../../core/util/json.ts";
import { redact } from "../../core/util/redact.ts";
import type { Evaluation } from "../../engine/evaluation.ts";
import { dependsOnRow } from "../../evaluators/entry.ts";
import { hasTemplate } from "../../evaluators/row-template.ts";
import { allowSchema } from "../../evaluators/safety/allow.ts";
import { createMasker, type Masker } from "../../evaluators/safety/mask.ts";
import { patternMaskers, patternsSchema } from "../../evaluators/safety/patterns.ts";
import type { Settings } from "../settings.ts";
import { withWitnesses } from "./mask-markers.ts";
import type { TracedCall } from "./otlp/messages.ts";
import { keyOf, type Sample } from "./sample.ts";

/** A longer value brings its own context. */
const SHORT_VALUE = 2000;
const MAX_NAME = 100;
const STRING_OR_PLACEHOLDER = /"(?:[^"\\]|\\.)*"|(?:\[[a-j]+\])?(?:\[proofmark:\w+\])+/g;

/** Takes what the evaluation's own `pii` and `secrets` checks find out of traffic, or what the default ones would. */
export class Privacy {
  private constructor(
    private readonly mask: Masker,
    /** Some check takes a parameter from the row. */
    private readonly readsColumns = false,
  ) {}

  static async create({ evaluators, scope }: Evaluation, { mask }: Settings): Promise<Privacy> {
    if (!mask) return new Privacy((text) => redact(text));
    const checks = evaluators.filter(isMasking).map(({ params }) => withoutTemplates(params));
    const allowed = checks.flatMap(({ allow }) => allowSchema.parse(allow));
    const own = await Promise.all(
      checks.map(({ patterns }) => patternMaskers(patternsSchema.parse(patterns), scope.trusted)),
    );
    const quoted = evaluators.filter((spec) => !isMasking(spec)).flatMap(({ params }) => textsIn(params));
    const masker = await withWitnesses(
      await createMasker(allowed, { own: own.flat(), quoted }),
      evaluators,
      scope.trusted,
    );
    const readsColumns = evaluators.some(dependsOnRow);
    return new Privacy((text, labelOf) => masker(redact(text), labelOf), readsColumns);
  }

  text(text: string): string {
    const masked = this.mask(text);
    return masked === text ? text : keepingJson(text, masked);
  }

  /** Masked ids would all be alike. */
  id(id: string): string {
    return this.text(id) === id ? id : keyOf({ id });
  }

  /** Where an answer is compared with its row, placeholders are lettered, so that a wrong address is not the right one. */
  sample(sample: Sample): Sample {
    if (sample.expected === undefined && !this.readsColumns) return this.fields(sample);
    const labels = new Map<string, string>();
    const labelOf = (value: string): string =>
      getOrCreate(labels, value.toLowerCase(), () => `[${lettersOf(labels.size)}]`);
    return new Privacy((text) => this.mask(text, labelOf)).fields(sample);
  }

  private fields(sample: Sample): Sample {
    const { input, expected, context, vars, tags, output, session, version, model, scores } = sample;
    return {
      ...sample,
      id: this.id(sample.id),
      input: this.text(input),
      expected: this.value(expected),
      context: this.passages(context),
      vars: this.value(vars),
      tags: tags.map((tag) => this.text(tag)),
      output: this.transcript(output),
      session: session && this.text(session),
      version: version && this.text(version),
      model: model && this.text(model),
      scores: this.scores(scores),
    };
  }

  /** Any JSON value. A value is read beside its key, which alone can show it to be a password or a phone number. */
  value<Value>(value: Value, key?: string): Value {
    if (Array.isArray(value)) return value.map((item) => this.value(item, key)) as Value;
    if (isRecord(value)) {
      return Object.fromEntries(
        Object.entries(value).map(([name, item]) => [this.text(name), this.value(item, name)]),
      ) as Value;
    }
    if (typeof value !== "string" && typeof value !== "bigint" && !Number.isInteger(value)) return value;
    const text = String(value);
    let masked = this.text(text);
    if (key !== undefined && masked === text && text.length < SHORT_VALUE) {
      const label = `${this.text(key)}: `;
      const labelled = this.text(label + text);
      masked = labelled.startsWith(label) ? labelled.slice(label.length) : labelled;
    }
    return masked === text ? value : (masked as Value);
  }

  scores(scores: Sample["scores"]): Sample["scores"] {
    const named = ([name, value]: [string, number]): [string, number] => [this.text(name).slice(0, MAX_NAME), value];
    return scores && Object.fromEntries(Object.entries(scores).map(named));
  }

  passages(passages: Passage[] | undefined): Passage[] | undefined {
    return passages?.map(({ id, text }) => ({ id: id && this.text(id), text: this.text(text) }));
  }

  call(call: TracedCall): TracedCall {
    const { id, name, result, error } = call;
    const masked = { arguments: this.value(call.arguments), result: this.value(result), error: this.value(error) };
    return { ...call, id: id && this.id(id), name: this.text(name), ...masked };
  }

  private transcript(transcript: Transcript): Transcript {
    const { finalText, reasoning, toolCalls, messages, context, tools, error } = transcript;
    return {
      ...transcript,
      finalText: this.text(finalText),
      reasoning: reasoning && this.text(reasoning),
      toolCalls: toolCalls.map((call) => this.call(call)),
      messages: messages?.map((message) => ({
        ...message,
        content: this.text(message.content),
        name: this.value(message.name),
      })),
      context: this.passages(context),
      tools: this.value(tools),
      error: this.value(error),
    };
  }
}

/** A masked number gets quotes, so that a JSON answer stays one. */
function keepingJson(text: string, masked: string): string {
  if (!/^\s*[[{]/.test(text) || readJson(text) === undefined || readJson(masked) !== undefined) return masked;
  return masked.replace(STRING_OR_PLACEHOLDER, (found) => (found.startsWith('"') ? found : `"${found}"`));
}

/** With no digit, which a check of numbers would read. */
function lettersOf(index: number): string {
  return String(index).replace(/\d/g, (digit) => "abcdefghij".charAt(Number(digit)));
}

export function isMasking({ kind }: { kind: string }): boolean {
  return kind === "pii" || kind === "secrets";
}

/** What a template stands for differs from row to row, so it cannot set up the masking. */
function withoutTemplates(params: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(params).filter(([, value]) => !hasTemplate(value)));
}

function textsIn(value: unknown): string[] {
  if (typeof value === "object" && value !== null) return Object.values(value).flatMap(textsIn);
  return [String(value)];
}
