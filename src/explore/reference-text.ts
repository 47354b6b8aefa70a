import type { Exploration } from "./exploration.ts";

/** The text that says how the subject should behave: the user's context documents and the subject's own prompt. */
export function referenceTextOf({ brief, profile }: Exploration): string {
  return [...brief.documents.map(({ text }) => text), profile?.instructions ?? ""].join("\n").trim();
}

/** The reference text, split into lines and sentences, without bullets and list numbers. */
export function referenceSentencesOf(exploration: Exploration): string[] {
  return referenceTextOf(exploration)
    .split(/[\r\n]|(?<=[.!?])\s+(?=\p{Lu})/u)
    .map((line) =>
      line
        .replace(/^\s*([-*•]|\d+[.)])\s+/, "")
        .replace(/\s+/g, " ")
        .trim(),
    );
}
