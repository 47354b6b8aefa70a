import { z } from "zod";
import { object, strings, stringsByName } from "./fields.ts";

const overridesSchema = object({
  trials: z.number().optional(),
  judgeModel: z.string().optional(),
  subjectVersion: z.string().optional(),
  recorded: z.boolean().optional(),
});

const extentSchema = object({
  /** For each candidate, how many results a run of the whole suite has. */
  results: z.record(z.string(), z.number()),
  /** The ids of the cases that the run left out. For a large suite, these are only some of them. */
  leftOut: strings,
});

const workspaceSchema = object({
  commit: z.string().optional(),
  /** The tracked files that differ from the commit. */
  modified: stringsByName,
  /** The source and prompt files that git does not track. */
  untracked: stringsByName,
  /** The files and folders that the command or its subjects wrote. */
  outputs: strings,
});

export const judgedBySchema = z.record(z.string(), object({ models: strings, checks: strings }));

/** Its type admits other keys, because the gateway adds facts of its own, such as the prices that it used. */
export const provenanceSchema = z.looseObject({
  /** The version of Proofmark. */
  proofmark: z.string().default("unknown"),
  /** The version of Bun, if that ran it. */
  bun: z.string().optional(),
  /** The version of Node.js, if that ran it. */
  node: z.string().optional(),
  /** A hash of the Definition as it is written, so the shards of one suite share it. */
  evaluationHash: z.string().optional(),
  /** A hash of everything but the dataset that decides what is asked and how it is scored. */
  definitionHash: z.string().optional(),
  datasetHash: z.string().optional(),
  /** How the user's code was hashed. The first release did not record this. */
  hashVersion: z.number().optional(),
  /** For each evaluator, a hash of its kind, parameters, code, rubric and judge. */
  evaluatorHashes: stringsByName.optional(),
  /** For each evaluator with the user's code, the hash that the first release would have stored for it. */
  formerHashes: stringsByName.optional(),
  judgeModel: z.string().optional(),
  judgedBy: judgedBySchema.optional(),
  rubricVersion: z.string().optional(),
  subjectVersion: z.string().optional(),
  authoredBy: z.string().optional(),
  /** The commit at which the subject was called. */
  gitCommit: z.string().optional(),
  workspace: workspaceSchema.optional(),
  /** For each model that was called, the address that its calls went to. */
  hosts: stringsByName.optional(),
  /** A hash of the addresses that model calls went to. */
  addressesHash: z.string().optional(),
  /** A hash of the models' `params` in proofmark.yaml. */
  paramsHash: z.string().optional(),
  /** For each live candidate, a hash of its prompt, command or URL. */
  subjectHashes: stringsByName.optional(),
  /** For each field of the subject that the environment filled in, such as `env.MODE`, a short hash without secrets. */
  subjectSettings: stringsByName.optional(),
  overrides: overridesSchema.optional(),
  /** The git ref from which the baseline was read. */
  baselineRef: z.string().optional(),
  /** Present if the run was narrowed to some cases or candidates. */
  extent: extentSchema.optional(),
  /** The runs whose failed cases this run repeated, if the caller named no run. */
  failedIn: strings.optional(),
  /** The run whose transcripts were scored again. */
  rescored: z.string().optional(),
  /** When the subject gave the transcripts that were scored again. */
  answeredAt: z.string().optional(),
  /** The id of the command, which all of its runs share. */
  batch: z.string().optional(),
});

/** What a caller may change about an Evaluation. These decide the results, so a resumed run keeps them. */
export interface Overrides extends z.output<typeof overridesSchema> {}
/** The size of the whole suite, as a narrowed run saw it. */
export interface Extent extends z.output<typeof extentSchema> {}
/** The files around a suite. Paths start at the top of the repository, and each file has the hash of its content. */
export interface Workspace extends z.output<typeof workspaceSchema> {}
/** For each judge, by the name that the suite gives it, the models that answered and the checks that they judged. */
export type JudgedBy = z.output<typeof judgedBySchema>;
/** The versions, inputs and settings that a run's results depend on. */
export interface Provenance extends z.output<typeof provenanceSchema> {}
