import { allowing } from "./allowing.ts";
import { type Finder, lastStartingBy, merged, placeholderFor, replaced } from "./finding.ts";
import { structuredFinder } from "./pii/structured.ts";
import { STRUCTURED_TYPES } from "./pii/types.ts";
import { type FoundValues, findRepeats, remember } from "./repeats.ts";
import { findSecrets } from "./secrets/find.ts";

export type Masker = (text: string, options?: MaskOptions) => string;

/** What the texts that are masked together share. */
export interface MaskOptions {
  /** Gives what stands before a value's placeholder. */
  labelOf?: (value: string) => string;
  /** The values that the text holds are added to these. */
  collect?: FoundValues;
  /** These are masked even where nothing shows what they are. */
  known?: FoundValues;
}

interface Extras {
  /** The user's own patterns. */
  own?: Finder[];
  /** The parameters of other checks. A value that one of them names stays, or that check could not see it. */
  quoted?: string[];
}

/**
 * Replaces what `pii` and `secrets` find with placeholders such as `[proofmark:email]`, on which both still fire.
 * A check cannot tell an allowed value once it is masked, so the values in `allow` are left as they are.
 */
export async function createMasker(allow: string[] = [], { own = [], quoted = [] }: Extras = {}): Promise<Masker> {
  const findStructured = await structuredFinder();
  const find: Finder = (text) =>
    findSecrets(text).concat(findStructured(text, STRUCTURED_TYPES), ...own.map((each) => each(text)));
  const named = quoted.flatMap((text) => find(text).map(({ start, end }) => text.slice(start, end)));
  const dropAllowed = allowing([...allow, ...named]);
  return (text, { labelOf, collect, known } = {}) => {
    const direct = dropAllowed(find(text), text);
    if (direct.length === 0 && !known) return text;
    if (collect) remember(collect, direct, text);
    const covered = merged(direct);
    const repeats = [remember(new Map(), direct, text), ...(known ? [known] : [])]
      .flatMap((values) => findRepeats(values, text))
      .filter(({ start, end }) => (lastStartingBy(covered, start)?.end ?? 0) < end);
    const found = direct.concat(dropAllowed(repeats, text)).sort((a, b) => a.start - b.start);
    let next = 0;
    // Findings that overlap leave a placeholder of each type, since each may be another check's.
    return replaced(text, merged(found), ({ start, end }) => {
      const types = new Set<string>();
      for (let each = found[next]; each && each.start < end; each = found[++next]) types.add(each.type);
      return (labelOf?.(text.slice(start, end)) ?? "") + [...types].map(placeholderFor).join("");
    });
  };
}
