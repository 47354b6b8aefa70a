import type { MonitorSettings } from "../../core/config/monitor-schema.ts";
import type { Scope } from "../../core/config/scope.ts";
import { isRecord } from "../../core/config/validate.ts";
import { ProofmarkError } from "../../core/errors.ts";
import type { Passage, Transcript } from "../../core/model/transcript.ts";
import { getOrCreate } from "../../core/util/collections.ts";
import { readJson } from "../../core/util/json.ts";
import { redact } from "../../core/util/redact.ts";
import { quote } from "../../core/util/text.ts";
import type { Evaluation } from "../../engine/index.ts";
import { dependsOnRow } from "../../evaluators/entry.ts";
import { hasTemplate } from "../../evaluators/row-template.ts";
import { allowSchema } from "../../evaluators/safety/allow.ts";
import type { Finder } from "../../evaluators/safety/finding.ts";
import { createMasker, type Masker, type MaskOptions } from "../../evaluators/safety/mask.ts";
import { patternMaskers, patternsSchema } from "../../evaluators/safety/patterns.ts";
import type { FoundValues } from "../../evaluators/safety/repeats.ts";
import { isLocalModel } from "../../gateway/local/source.ts";
import { withMarkers } from "./mask-markers.ts";
import { NameLookup } from "./name-lookup.ts";
import type { TracedCall } from "./otlp/messages.ts";
import { duplicateKeyOf, type TrafficSample } from "./sample.ts";

/** A value shorter than this is also scanned together with its key. A longer one has enough context of its own. */
const SHORT_VALUE_LENGTH = 2000;
const MAX_NAME_LENGTH = 100;
const STRING_OR_PLACEHOLDER = /"(?:[^"\\]|\\.)*"|(?:\[[a-j]+\])?(?:\[proofmark:\w+\])+/g;

/**
 * Replaces personal data and secrets in traffic with placeholders. It finds them as the evaluation's own `pii` and
 * `secrets` checks do, with their `allow` lists and patterns, or as those checks do by default.
 */
export class ContentMasker {
  private constructor(
    private readonly mask: Masker,
    /** Some check takes a parameter from the row. */
    private readonly readsColumns = false,
    /** The same masking by rules alone: without a model, and without what other texts hold. */
    private readonly byRules?: ContentMasker,
    /** The results of the models that find names, if there are any. */
    private readonly names?: NameLookup,
  ) {}

  static async create(evaluation: Evaluation, settings: MonitorSettings): Promise<ContentMasker> {
    if (!settings.mask) return new ContentMasker((text) => redact(text));
    const { evaluators, scope } = evaluation;
    const checks = evaluators
      .filter(({ declaration }) => declaration.masks)
      .map(({ params }) => withoutTemplates(params));
    const allowed = checks.flatMap(({ allow }) => allowSchema.parse(allow));
    const patterns = await Promise.all(
      checks.map(({ patterns }) => patternMaskers(patternsSchema.parse(patterns), scope.trusted)),
    );
    const quoted = evaluators.filter(({ declaration }) => !declaration.masks).flatMap(({ params }) => textsIn(params));
    const maskerWith = async (own: Finder[]): Promise<Masker> => {
      const mask = await withMarkers(await createMasker(allowed, { own, quoted }), evaluators, scope.trusted);
      return (text, options) => mask(redact(text), options);
    };
    const readsColumns = evaluators.some(dependsOnRow);
    const without = new ContentMasker(await maskerWith(patterns.flat()), readsColumns);
    const models = nameModels(settings, checks, scope);
    if (models.length === 0) return without;
    const lookup = await NameLookup.create(models, scope, quoted);
    return new ContentMasker(await maskerWith([...patterns.flat(), lookup.find]), readsColumns, without, lookup);
  }

  /** All masking is done inside `work`, which may be run several times. If a model fails, nothing is returned. */
  async complete<Result>(work: () => Result): Promise<Result> {
    return this.names ? this.names.complete(work) : work();
  }

  /**
   * Masks texts that belong together: a value that is found in one is also masked where another repeats it. `work` may
   * be run twice. `values` holds what earlier texts had, and gets what these have.
   */
  together<Result>(work: (masker: ContentMasker) => Result, values: FoundValues = new Map()): Result {
    const result = work(this.with({ collect: values }));
    return values.size === 0 ? result : work(this.with({ known: values }));
  }

  private with(options: MaskOptions): ContentMasker {
    const mask: Masker = (text, more) => this.mask(text, more ? { ...options, ...more } : options);
    return new ContentMasker(mask, this.readsColumns, this.withoutNames, this.names);
  }

  /** For what a program is called, such as the model `claude` or a tool, which would be taken for a person's name. */
  get withoutNames(): ContentMasker {
    return this.byRules ?? this;
  }

  text(text: string): string {
    const masked = this.mask(text);
    return masked === text ? text : keepingJson(text, masked);
  }

  /** An id that needs masking is hashed instead, because placeholders would make different ids equal. */
  id(id: string): string {
    return this.text(id) === id ? id : duplicateKeyOf({ id });
  }

  /**
   * If a check may compare the answer with other fields of its row, each distinct value gets a letter in front of its
   * placeholder. Otherwise a wrong e-mail address would equal the expected one after masking.
   */
  sample(sample: TrafficSample): TrafficSample {
    return this.together((masker) => {
      if (sample.expected === undefined && !this.readsColumns) return masker.fields(sample);
      const labels = new Map<string, string>();
      const labelOf = (value: string): string =>
        getOrCreate(labels, value.toLowerCase(), () => `[${lettersOf(labels.size)}]`);
      return masker.with({ labelOf }).fields(sample);
    });
  }

  private fields(sample: TrafficSample): TrafficSample {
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
      version: version && this.withoutNames.text(version),
      model: model && this.withoutNames.text(model),
      scores: this.scores(scores),
    };
  }

  /**
   * Masks any JSON value. The key is scanned with it, since often only the key shows that it is a password or a phone
   * number.
   */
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
    if (key !== undefined && masked === text && text.length < SHORT_VALUE_LENGTH) {
      const label = `${this.text(key)}: `;
      const labelled = this.text(label + text);
      masked = labelled.startsWith(label) ? labelled.slice(label.length) : labelled;
    }
    return masked === text ? value : (masked as Value);
  }

  scores(scores: TrafficSample["scores"]): TrafficSample["scores"] {
    const named = ([name, value]: [string, number]): [string, number] => [
      this.withoutNames.text(name).slice(0, MAX_NAME_LENGTH),
      value,
    ];
    return scores && Object.fromEntries(Object.entries(scores).map(named));
  }

  passages(passages: Passage[] | undefined): Passage[] | undefined {
    return passages?.map(({ id, text }) => ({ id: id && this.text(id), text: this.text(text) }));
  }

  call(call: TracedCall): TracedCall {
    const { id, name, result, error } = call;
    const masked = { arguments: this.value(call.arguments), result: this.value(result), error: this.value(error) };
    return { ...call, id: id && this.id(id), name: this.withoutNames.text(name), ...masked };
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
      tools: this.withoutNames.value(tools),
      error: this.value(error),
      extra: this.value(transcript.extra),
      extraLost: this.value(transcript.extraLost),
    };
  }
}

/** The local models that find names: `mask_model`, and those of the checks. A gateway never sees unmasked text. */
function nameModels({ mask_model }: MonitorSettings, checks: Record<string, unknown>[], scope: Scope): string[] {
  if (mask_model !== undefined && !isLocalModel(mask_model, scope)) {
    const hint = "Name hf:ORG/NAME, a folder or an entry of local_models.";
    throw new ProofmarkError("invalid_monitor", `The mask_model ${quote(mask_model)} is not a local model`, { hint });
  }
  const named = [mask_model, ...checks.map(({ model }) => model)].filter((model) => typeof model === "string");
  return [...new Set(named)].filter((model) => isLocalModel(model, scope));
}

/** Puts quotes around the placeholder of a number, so that a JSON answer is still valid JSON after masking. */
function keepingJson(text: string, masked: string): string {
  if (!/^\s*[[{]/.test(text) || readJson(text) === undefined || readJson(masked) !== undefined) return masked;
  return masked.replace(STRING_OR_PLACEHOLDER, (found) => (found.startsWith('"') ? found : `"${found}"`));
}

/** Writes a number in letters, because a check that looks for numbers would read digits in a placeholder. */
function lettersOf(index: number): string {
  return String(index).replace(/\d/g, (digit) => "abcdefghij".charAt(Number(digit)));
}

/** A parameter with a template differs from row to row, so it cannot configure the masking. */
function withoutTemplates(params: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(params).filter(([, value]) => !hasTemplate(value)));
}

function textsIn(value: unknown): string[] {
  if (typeof value === "object" && value !== null) return Object.values(value).flatMap(textsIn);
  return [String(value)];
}
