import type { Case } from "../../core/model/case.ts";
import { hashOf, wyhash } from "../../core/util/hash.ts";
import { hashOfCheck } from "./check-hash.ts";
import type { Step } from "./checklist.ts";

/** The row's own checks by name: what decides a pure one, and the hash of one that may call a model. */
interface OwnChecks {
  pure: [string, unknown][];
  judges: [string, string][];
}

/**
 * Tells a baseline that a case was edited. A recorded row's `vars` describe its output as often as its question,
 * so they count only where a check reads them. The row's own judges follow as `?name=hash`, so that a new judge
 * model changes those checks and not the case. For a row with the user's code, its hash in the first release
 * follows after `#`.
 */
export function rowHash(testCase: Case, steps: Step[], recorded: boolean): string {
  const own: OwnChecks = { pure: [], judges: [] };
  let former: OwnChecks | undefined;
  for (const { name, check, fromRow } of steps) {
    if (fromRow === undefined) continue;
    // One of the suite's checks has a hash of its own, and takes only parameters from the row.
    const isOwn = typeof fromRow === "string";
    const hashes = isOwn || check.cost !== "pure" ? hashOfCheck(check, testCase) : undefined;
    if (hashes?.former) former ??= { pure: [...own.pure], judges: [...own.judges] };
    const list = check.cost === "pure" ? "pure" : "judges";
    own[list].push([name, hashes?.hash ?? (fromRow as string)]);
    former?.[list].push([name, hashes?.former ?? hashes?.hash ?? (fromRow as string)]);
  }
  const hash = hashWith(own, testCase, recorded);
  return former ? `${hash}#${hashWith(former, testCase, recorded)}` : hash;
}

function hashWith({ pure, judges }: OwnChecks, testCase: Case, recorded: boolean): string {
  const { input, expected, context, turns, user, files, toolResults, vars } = testCase;
  const script = turns?.map((turn) => [turn.input, turn.expected]);
  const rest = [context, script, user, files?.map((file) => file.hash), toolResults, recorded ? undefined : vars];
  const plain = pure.length === 0 && typeof expected !== "object" && rest.every((part) => part === undefined);
  // Most rows of a large recorded dataset are plain, and this is a tenth of the cost of hashing them as JSON.
  const hash = plain ? wyhash(`${input}\0${expected}`).toString(16) : hashOf([input, expected, pure, rest]);
  return judges.length === 0 ? hash : `${hash}?${new URLSearchParams(judges)}`;
}

/** Without the first release's hash, which differs between runtimes. */
export function portableRowHash(hash: string): string {
  return hash.includes("#") ? hash.slice(0, hash.indexOf("#")) : hash;
}

/**
 * Compares two hashes of a row, from any release. `undefined` when the case was edited; otherwise the names of its own
 * judges that are new, gone or changed.
 */
export function changedOwnJudges(before: string, now: string): string[] | undefined {
  const [[earlier, earlierFormer = earlier], [later, laterFormer = later]] = [formsOf(before), formsOf(now)];
  // The two former hashes are never compared with each other, since they miss a changed closure.
  const pairs: [Form, Form][] = [
    [earlier, later],
    [earlier, laterFormer],
    [earlierFormer, later],
  ];
  const same = pairs.filter(([a, b]) => a.row === b.row);
  if (same.length === 0) return undefined;
  const names = new Set(same.flatMap(([a, b]) => [...a.judges.keys(), ...b.judges.keys()]));
  return [...names].filter((name) => same.every(([a, b]) => a.judges.get(name) !== b.judges.get(name)));
}

interface Form {
  row: string;
  judges: URLSearchParams;
}

function formsOf(hash: string): [current: Form, former?: Form] {
  return hash.split("#").map((form) => {
    const [row = "", judges] = form.split("?");
    return { row, judges: new URLSearchParams(judges) };
  }) as [Form, Form?];
}
