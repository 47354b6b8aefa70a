import { ProofmarkError } from "../../core/errors.ts";
import { asText, type Case } from "../../core/model/case.ts";
import { getOrCreate } from "../../core/util/collections.ts";
import { hashOf } from "../../core/util/hash.ts";
import { listSome, plural } from "../../core/util/text.ts";

/** In writing systems without spaces, each character is a word. So is each symbol, since "2+2" is not "2*2". */
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{M}\d]+|\S/gu;

/** Checksums of what one row asked and expected. */
interface Question {
  input?: number;
  expected: number;
}

/**
 * Tells whether recorded candidates got the same question under each case id. Each may wrap the question in a prompt of
 * its own, so the words that occur in every input of some candidate are not compared.
 */
export class RecordedQuestions {
  private readonly templates = new Map<string, Set<string>>();
  private readonly asked = new Map<string, Map<string, Question[]>>();
  private templateWords: Set<string> | undefined;

  /** Learns which words are in all of a candidate's inputs. Call it for every row before the first `add`. */
  learnTemplate(candidate: string, { input }: Case): void {
    const known = this.templates.get(candidate);
    if (known?.size === 0) return;
    const words = new Set(wordsOf(input));
    this.templates.set(candidate, known?.intersection(words) ?? words);
  }

  add(candidate: string, { id, input, expected, noInput, user }: Case): void {
    this.templateWords ??= new Set([...this.templates.values()].flatMap((words) => [...words]));
    const own = wordsOf(input).filter((word) => !this.templateWords?.has(word));
    // A simulated user words its first message anew each time.
    const question = { input: noInput || user ? undefined : checksumOf(own.join(" ")), expected: checksumOf(expected) };
    const byId = getOrCreate(this.asked, candidate, () => new Map());
    getOrCreate(byId, id, () => []).push(question);
  }

  requireSame(name: string, otherName: string, otherLabel: string): void {
    for (const part of ["expected", "input"] as const) {
      const agree = (a: Question, b: Question): boolean => (a[part] ?? b[part]) === (b[part] ?? a[part]);
      const ids = [...(this.asked.get(name) ?? [])].flatMap(([id, own]) => {
        const others = this.asked.get(otherName)?.get(id);
        return others && own.some((each) => !others.some((other) => agree(each, other))) ? [id] : [];
      });
      if (ids.length === 0) continue;
      const what = part === "input" ? "input" : "expected value";
      const reason = `The candidate "${name}" has another ${what} than ${otherLabel} in ${plural(ids.length, "case")}: ${listSome(ids)}`;
      throw new ProofmarkError("recordings_differ", reason);
    }
  }
}

function wordsOf(input: string): string[] {
  return input.toLowerCase().match(WORD) ?? [];
}

/** FNV-1a, with a last mixing step so that the sums of similar texts differ. */
export function checksumOf(value: unknown): number {
  const text = typeof value === "object" && value !== null ? hashOf(value) : asText(value ?? "");
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  return (hash ^ (hash >>> 13)) >>> 0;
}
