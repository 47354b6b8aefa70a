import type { Score } from "./score.ts";

// Two facts about a score are stored inside its text, and results of earlier releases hold them in no other way. These
// markers are therefore part of the stored format: writers and readers take them from here, and they must not change.

/** Ends the line of a comment that is followed by a diff, whose lines start with "-", "+" or a space. */
export const DIFF_MARKER = "(- expected, + actual)";

const TURN_MARKER = "[turn ";

export function hasDiff({ comment }: Pick<Score, "comment">): boolean {
  return comment.includes(`${DIFF_MARKER}\n`);
}

/** The name of a check that scores one turn of a conversation. Turns count from 1. */
export function turnScoreName(name: string, turn: number): string {
  return `${name}${TURN_MARKER}${turn}]`;
}

export function isTurnScore({ name }: Pick<Score, "name">): boolean {
  return name.includes(TURN_MARKER);
}
