import type { z } from "zod";
import type { CamelKeys } from "../../core/model/declaration.ts";
import type { Passage } from "../../core/model/transcript.ts";
import type { fileSchema, userSchema } from "../../datasets/schema.ts";
import type { EvaluatorEntry } from "../../evaluators/define.ts";
import type { MetricEntry } from "../../metrics/define.ts";
import type { AgentEntry } from "../../subjects/adapters.ts";
import type { subjectSchema } from "../../subjects/index.ts";
import type { CandidateEntry } from "../schema.ts";
import type { Assert } from "./assertions.ts";

/** The checks of a case, or of one turn of it. */
export interface Checks {
  /** Assertions on the transcript. */
  assert?: Assert;
  /** The right answer, for the evaluators that use one. */
  expectedOutput?: unknown;
  evaluators?: readonly EvaluatorEntry[];
  /** A rubric for the judge model. `minScore` is out of 10, and 6 by default. */
  judge?: { criteria: string; minScore?: number } | { rubricRef: string; minScore?: number };
}

export interface EvalCase extends Checks {
  /** Defaults to a hash of `input`, `context` and `vars`. */
  id?: string;
  /** The user's message. A case has this, `turns` or `user`. */
  input?: string;
  context?: string | readonly (string | Passage)[];
  vars?: Record<string, unknown>;
  tags?: readonly string[];
  /** One failed check here fails the run, whatever the thresholds. */
  mustPass?: boolean;
  /** A scripted conversation. */
  turns?: readonly (string | (Checks & { input: string }))[];
  /** A simulated user. */
  user?: CamelKeys<z.input<typeof userSchema>>;
  /** Images and PDFs, relative to the eval file. */
  files?: readonly string[];
  toolResults?: unknown;
  /** A recorded answer, with the candidate and repeat that gave it. */
  output?: string | object;
  model?: string;
  trial?: number;
}

interface Common {
  name: string;
  /** Models, or variants that also differ in prompt, version or parameters. */
  candidates?: readonly CandidateEntry[];
  /** The candidate in production now. */
  baseline?: string;
  judgeModel?: string;
  /** The person or coding agent that wrote it. */
  authoredBy?: string | undefined;
  description?: string;
  trials?: number;
  concurrency?: number;
  /** Checks for every case. */
  evaluators?: readonly EvaluatorEntry[];
  /** Figures and gates over each candidate's whole run. */
  runEvaluators?: readonly MetricEntry[];
  thresholds?: { overallScore?: number; regression?: { maxDrop?: number; alpha?: number } };
}

type WhatIsTested =
  | { agent: AgentEntry; subject?: never }
  | {
      /** Any subject, written as in a Definition. */
      subject: z.input<typeof subjectSchema>;
      agent?: never;
    };

type WhatIsAsked =
  | { cases: readonly EvalCase[]; dataset?: never }
  | {
      /** A file or glob, relative to the eval file. */
      dataset: string | (Omit<z.input<typeof fileSchema>, "kind"> & { kind?: "file" });
      cases?: never;
    };

export type EvalConfig = Common & WhatIsTested & WhatIsAsked;
