import { LRUCache } from "lru-cache";
import type { Scope } from "../../core/config/scope.ts";
import { ProofmarkError } from "../../core/errors.ts";
import type { Finder, Finding } from "../../evaluators/safety/finding.ts";
import { type NameFinder, nameFinder, UNREADABLE } from "../../evaluators/safety/names.ts";
import { createGateway } from "../../gateway/index.ts";

/** Keys, tags and system prompts come again and again, so the latest results are kept. */
const MAX_KEPT_CHARACTERS = 1 << 20;

/**
 * Lets masking, which is synchronous, use models, which are not. The masking runs once to learn which texts it looks
 * at, and again when the models have read them.
 */
export class NameLookup {
  private pass?: { known: Map<string, Finding[]>; missing: Set<string> };
  private readonly kept = new LRUCache<string, Finding[]>({
    maxSize: MAX_KEPT_CHARACTERS,
    sizeCalculation: (_, text) => text.length + 100,
    ignoreFetchAbort: true,
    fetchMethod: (text) => this.read(text),
  });

  private constructor(
    private readonly finders: NameFinder[],
    private readonly fixed = new Map<string, Finding[]>(),
  ) {}

  /** `fixed` are texts that may be looked up at any time. */
  static async create(models: string[], scope: Scope, fixed: string[]): Promise<NameLookup> {
    const setup = { ...scope, gateway: createGateway({ config: scope.config, concurrency: 1 }) };
    const lookup = new NameLookup(await Promise.all(models.map((model) => nameFinder(model, setup))));
    await lookup.readInto(lookup.fixed, fixed);
    return lookup;
  }

  /** Throws outside `complete`, so that no text is ever taken to have no names because it was not read. */
  readonly find: Finder = (text) => {
    if (!/\p{L}/u.test(text)) return [];
    const found = this.fixed.get(text) ?? this.pass?.known.get(text);
    if (found) return found;
    if (!this.pass) throw new Error("A text was masked before its names were known");
    this.pass.missing.add(text);
    return [];
  };

  /** Repeats `work` until it looks up no text that is unread, and gives its last result. */
  async complete<Result>(work: () => Result): Promise<Result> {
    const known = new Map<string, Finding[]>();
    for (;;) {
      const missing = new Set<string>();
      this.pass = { known, missing };
      try {
        const result = work();
        if (missing.size === 0) return result;
      } finally {
        this.pass = undefined;
      }
      await this.readInto(known, missing);
    }
  }

  private async readInto(known: Map<string, Finding[]>, texts: Iterable<string>): Promise<void> {
    await Promise.all(Array.from(texts, async (text) => known.set(text, await this.kept.forceFetch(text))));
  }

  private async read(text: string): Promise<Finding[]> {
    try {
      const found = await Promise.all(this.finders.map(({ find }) => find(text)));
      return found.flat().map((each) => (each.type === UNREADABLE ? { ...each, type: "name" } : each));
    } catch (error) {
      // A text that a model cannot read may hold a name anywhere.
      if (error instanceof ProofmarkError && error.code === "text_unreadable") {
        return [{ type: "name", start: 0, end: text.length }];
      }
      throw error;
    }
  }
}
