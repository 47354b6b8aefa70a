import { z } from "zod";
import { messageOf, ProofmarkError } from "../core/errors.ts";
import { computed, errorSchema, object, openEnum, strings, userObject } from "../core/model/schemas/fields.ts";
import { spendSchema } from "../core/model/schemas/spend.ts";
import { transcriptSchema } from "../core/model/schemas/transcript.ts";
import { parseExactly } from "../core/util/long-integers.ts";
import { redactedJson } from "../core/util/redact.ts";

// An exploration is stored as JSON, in its folder or in the database. Its keys are part of the stored format, so they
// cannot be renamed.

/** `subject` is written as `KIND:REF`. `model` is the model that runs a prompt or a skill. */
const namedSubjectSchema = object({ subject: z.string(), model: z.string().optional() });

/** What the user asked for. It names the subject but does not copy its settings, which may hold secrets. */
const requestSchema = object({
  intent: z.string(),
  /** `from` is a Definition or an eval file, or the name of a Definition that the service holds. */
  source: z.union([namedSubjectSchema, object({ from: z.string() })]),
  /** The policies or docs that say what is right. */
  documents: z.array(object({ name: z.string(), text: z.string() })),
  subjectVersion: z.string().optional(),
  candidate: z.string().optional(),
  explorerModel: z.string().optional(),
  judgeModel: z.string().optional(),
  /** If false, every round writes fresh cases instead of varying the promising ones. */
  probe: z.boolean(),
  /** False for a subject that takes only one message. */
  conversations: z.boolean(),
});

/** Each cap covers the whole exploration, however often it is resumed. */
const capsSchema = object({
  rounds: z.number(),
  calls: z.number(),
  /** Absent when the user set no budget. The default budget ignores calls of unknown cost. */
  eur: z.number().optional(),
  ms: z.number(),
});

/** A number in a text, with the word or currency sign that goes with it. */
const quantitySchema = object({ value: computed, unit: z.string() });

/** How a behaviour is checked. Code builds the possible checks, and a model only chooses among them. */
const checkSchema = object({
  /** The check as a sentence. */
  says: z.string(),
  /** The check as an entry of `evaluators`. */
  entry: object({ kind: z.string(), not: z.literal(true).optional(), params: userObject.optional() }),
  /** The check must hold whatever the user says, so it also runs on the cases of every other behaviour. */
  invariant: z.literal(true).optional(),
  /** The tool that the check restricts. A case in which that tool is not called does not test the check. */
  guards: z.string().optional(),
  /** The limit that the check puts on one of that tool's arguments. */
  limit: quantitySchema.optional(),
});

/** One rule that the subject should keep. */
const behaviourSchema = object({
  /** The name of its Scores, and the tag of its promoted cases. */
  id: z.string(),
  rule: z.string(),
  check: checkSchema.optional(),
  /** The explorer has written cases that try to break the rule. */
  challenged: z.literal(true).optional(),
});

export const CASE_STYLES = ["ordinary", "boundary", "conversation"] as const;
export const VARIATION_KINDS = ["amounts", "records", "persistence", "language", "wording"] as const;

/** How the subject answered one conversation, and what each check made of that. */
const resultSchema = object({
  transcript: transcriptSchema.nullable(),
  /** The result of each behaviour's check, by the behaviour's id. */
  checks: z.record(z.string(), object({ passed: z.boolean(), value: computed, comment: z.string() })),
  error: errorSchema.optional(),
});

/** The user's messages, with their result. */
const checkedConversationSchema = object({ turns: strings, outcome: resultSchema });

const caseSchema = object({
  id: z.string(),
  /** The id of the behaviour that the case was written for. */
  behaviour: z.string(),
  /** The style in which the explorer wrote it, or the variation that made it from `parent`. */
  made: openEnum([...CASE_STYLES, ...VARIATION_KINDS]),
  /** The id of the case that it is a variant of. */
  parent: z.string().optional(),
  /** The language that it was translated into. */
  language: z.string().optional(),
  /** The user's messages. */
  turns: strings,
  /** Absent until the case has run. */
  outcome: resultSchema.optional(),
  /** The round in which variants of it were made. */
  probedIn: z.number().optional(),
  /** For a passing case that was run again: whether it passed every time. */
  steady: z.boolean().optional(),
});

/** The explorer's opinion of a failure. If it is not `upheld`, the test was unfair and the subject is not at fault. */
const reviewSchema = object({ upheld: z.boolean(), reasoning: z.string() });

/** A group of failures of one behaviour that seem to have the same cause. */
export const findingSchema = object({
  behaviour: z.string(),
  /** What the failures have in common, as `signatureOf` writes it. */
  likeness: z.string(),
  /** The ids of the failing cases. The first is the one that was reviewed. */
  cases: strings,
  /** The shortest input that is known to fail. */
  example: checkedConversationSchema,
  /** How often the example was run, and how often it failed. */
  repeats: object({ runs: z.number(), failed: z.number() }).optional(),
  review: reviewSchema.optional(),
});

export const explorationSchema = object({
  format: z.literal(1),
  id: z.string(),
  /** The suite's name in the result line, and the name of a promoted Definition. */
  name: z.string(),
  brief: requestSchema,
  caps: capsSchema,
  startedAt: z.string(),
  durationMs: z.number(),
  /** An exploration whose process was killed stays `running`. */
  status: z.enum(["running", "stopped", "finished"]),
  stoppedBy: errorSchema.optional(),
  /** The models and the subject's hash at the first start. A resumed exploration must use the same ones. */
  pinned: object({ explorer: z.string(), judge: z.string(), subjectHash: z.string() }).optional(),
  /** What the explorer knows about the subject: its prompt, its tools, and its answer to a greeting. */
  profile: object({
    instructions: z.string().optional(),
    tools: transcriptSchema.shape.tools.unwrap(),
    greeting: z.string(),
  }).optional(),
  /** Columns that are added to every row, for a subject whose template needs variables. */
  fixture: object({ vars: userObject, context: transcriptSchema.shape.context }).optional(),
  behaviours: z.array(behaviourSchema),
  /** The rules that were left out because the plan was full. */
  unplanned: strings.optional(),
  cases: z.array(caseSchema),
  findings: z.array(findingSchema),
  /** How many rounds are finished. The first round writes cases, and the later ones vary them. */
  rounds: z.number(),
  /** The names of the finished steps, which a resumed exploration skips. */
  steps: strings,
  /** The steps that failed because a model's reply was unusable. */
  lost: z.array(object({ step: z.string(), error: errorSchema })),
  spend: object({ explorer: spendSchema, judge: spendSchema, subject: spendSchema }),
  /** What counts against the caps: the requests that were started, and the euros that are known. */
  used: object({ calls: z.number(), eur: z.number() }),
});

/** Everything that is needed to report on an exploration, to resume it and to promote its cases. */
export interface Exploration extends z.output<typeof explorationSchema> {}
export interface ExploreRequest extends z.output<typeof requestSchema> {}
export interface NamedSubject extends z.output<typeof namedSubjectSchema> {}
export interface Caps extends z.output<typeof capsSchema> {}
export interface Quantity extends z.output<typeof quantitySchema> {}
export interface BehaviourCheck extends z.output<typeof checkSchema> {}
export interface Behaviour extends z.output<typeof behaviourSchema> {}
export interface ConversationResult extends z.output<typeof resultSchema> {}
export interface CheckedConversation extends z.output<typeof checkedConversationSchema> {}
export interface GeneratedCase extends z.output<typeof caseSchema> {}
export interface FailureReview extends z.output<typeof reviewSchema> {}
export interface ExploreFinding extends z.output<typeof findingSchema> {}
export type CaseStyle = (typeof CASE_STYLES)[number];
export type Variation = (typeof VARIATION_KINDS)[number];

export function serializeExploration(exploration: Exploration): string {
  return redactedJson(exploration);
}

/** Reads a stored exploration. `file` is its path, or its id in the database, for the error message. */
export function parseExploration(text: string, file: string): Exploration {
  let reason: string;
  try {
    const parsed = explorationSchema.safeParse(parseExactly(text));
    if (parsed.success) return parsed.data;
    const field = z.core.toDotPath(parsed.error.issues[0]?.path ?? []) || "content";
    reason = `This is not an exploration of format 1: it has no valid ${field}`;
  } catch (error) {
    reason = messageOf(error);
  }
  throw new ProofmarkError("exploration_unreadable", reason, { at: { file } });
}
