import type { Transcript } from "../../core/model/transcript.ts";

/** The tool by which a model picks a skill. Its arguments are `{ name }`. */
export const LOAD_SKILL = "load_skill";

/** What a skill subject adds to its transcripts. */
export interface SkillTranscript extends Transcript {
  /** The skill under test, also for a candidate that runs without it. */
  skill?: string;
  /** False for the candidate that runs without the skill, to show what it adds. */
  skillOffered?: boolean;
  rivalSkills?: string[];
}
