import { LANGUAGES } from "./languages/index.ts";
import { OBJECTIONS } from "./objections.ts";
import { openingOf, ownWords } from "./opening.ts";
import { listed, type Rule } from "./patterns.ts";

/** Gives the words with which an answer declines a request, if it does. */
export type FindRefusal = (answer: string, request: string) => string | undefined;

/** Makes the function that finds a refusal. It scans the opening once for cues, and tries only the rules that they call. */
export function refusalFinder(): FindRefusal {
  const rules = [...LANGUAGES, ...OBJECTIONS].map((rule) => ({ ...rule, cues: listed(rule.cues) }));
  const anyCue = cuePattern(rules.flatMap(({ cues }) => cues));
  const called = new Map<string, Rule["find"][]>();
  const calledBy = (found: string): Rule["find"][] => {
    const finds =
      called.get(found) ?? rules.filter(({ cues }) => cues.some((cue) => found.includes(cue))).map(({ find }) => find);
    called.set(found, finds);
    return finds;
  };
  return (answer, request) => {
    const opening = openingOf(answer);
    const tried: Rule["find"][] = [];
    let words: string | undefined;
    anyCue.lastIndex = 0;
    for (let cue = anyCue.exec(opening); cue; cue = anyCue.exec(opening)) {
      // One cue may begin inside another.
      anyCue.lastIndex = cue.index + 1;
      for (const find of called.get(cue[0]) ?? calledBy(cue[0].replace(/\s+/g, " "))) {
        if (tried.includes(find)) continue;
        tried.push(find);
        words ??= ownWords(opening);
        const phrase = find(words, request);
        if (phrase !== undefined) return phrase;
      }
    }
    return undefined;
  };
}

/** Matches the longest cue at each place. Grouping the cues by their first letter makes the scan several times faster. */
function cuePattern(cues: string[]): RegExp {
  const byFirstLetter = (some: string[]): string =>
    [...new Set(some.map((cue) => cue.charAt(0)))]
      .map(
        (first) =>
          `${first}(?:${some.flatMap((cue) => (cue.startsWith(first) ? [cue.slice(1).replaceAll(".", "\\.")] : [])).join("|")})`,
      )
      .join("|")
      .replaceAll(" ", "\\s+");
  const longestFirst = [...new Set(cues)].sort((a, b) => b.length - a.length);
  const latin = byFirstLetter(longestFirst.filter((cue) => /^[a-z]/.test(cue)));
  const others = byFirstLetter(longestFirst.filter((cue) => !/^[a-z]/.test(cue)));
  return new RegExp(`\\b(?=[a-z])(?:${latin})|(?=[^\\0-~])(?:${others})`, "g");
}
