import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { keywordSearch } from "../../../src/evaluators/text/answers/keyword-search.ts";

test("a keyword is found exactly where a regex finds it", () => {
  const keywords = ["answer", "antwort", "####", "svar", "final result", "box"];
  const find = keywordSearch(keywords);
  const piece = fc.oneof(
    fc.mixedCase(fc.constantFrom(...keywords, "ans", "###", "final ")),
    fc.string({ maxLength: 3 }),
  );
  const place = (found) => found && [found.index, found[0]];
  fc.assert(
    fc.property(fc.array(piece), fc.nat(12), (pieces, from) => {
      const text = pieces.join("");
      const regex = Object.assign(new RegExp(keywords.join("|"), "gi"), { lastIndex: from });
      expect(place(find(text, from))).toEqual(place(regex.exec(text)));
    }),
    { seed: 1, numRuns: 1000 },
  );
});
