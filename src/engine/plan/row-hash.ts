/**
 * A row's hash tells a baseline that a case was edited. It has up to three parts:
 *
 *     ROW?name=JUDGE&name=JUDGE#FORMER
 *
 * ROW covers the case and those of its own checks that call no model. Each JUDGE covers one that may call a model, so
 * that a new judge model changes only that check. FORMER is there if the row has the user's code, a Set or a Map, and is
 * what the first release would have stored for the other two parts.
 */
import { askedText, type Case } from "../../core/model/case.ts";
import { hashOf, withCollections, wyhash } from "../../core/util/hash.ts";
import { hashOfCheck, UNKNOWN_HASH } from "./check-hash.ts";
import type { CaseCheck } from "./checklist.ts";

/** The name and the hash of each check that the row adds or gives parameters to. */
interface RowChecks {
  pure: [string, unknown][];
  judges: [string, string][];
}

export function rowHash(testCase: Case, checks: CaseCheck[], recorded: boolean): string {
  const current: RowChecks = { pure: [], judges: [] };
  let former: RowChecks | undefined;
  for (const { name, check, fromRow } of checks) {
    if (fromRow === undefined) continue;
    // A check that the row lists is hashed whole. A check of the suite is hashed elsewhere, so unless it calls a model,
    // only the parameters that it takes from the row count here.
    const isOwn = typeof fromRow === "string";
    const hashes = isOwn || check.cost !== "pure" ? hashOfCheck(check, testCase) : undefined;
    if (hashes?.firstRelease) former ??= { pure: [...current.pure], judges: [...current.judges] };
    const list = check.cost === "pure" ? "pure" : "judges";
    current[list].push([name, hashes?.hash ?? (fromRow as string)]);
    former?.[list].push([name, hashes?.firstRelease ?? hashes?.hash ?? (fromRow as string)]);
  }
  const hashable = withHashableValues(testCase);
  if (hashable !== testCase) former ??= current;
  const hash = formatHash(current, hashable, recorded);
  return former ? `${hash}#${formatHash(former, testCase, recorded)}` : hash;
}

/** The case with the content of each Set and Map that an eval file wrote in it, or itself if it has none. */
export function withHashableValues(testCase: Case): Case {
  const { expected, vars, toolResults, turns, expectedValue, varsValue } = testCase;
  if (expectedValue === undefined && !varsValue && !toolResults && !turns) return testCase;
  const values = { expected, vars, toolResults, turns };
  const hashable = withCollections(values) as typeof values;
  return hashable === values ? testCase : { ...testCase, ...hashable };
}

function formatHash({ pure, judges }: RowChecks, testCase: Case, recorded: boolean): string {
  const hash = pure.some(([, each]) => each === UNKNOWN_HASH) ? UNKNOWN_HASH : hashOfCase(testCase, pure, recorded);
  return judges.length === 0 ? hash : `${hash}?${new URLSearchParams(judges)}`;
}

function hashOfCase(testCase: Case, checks: RowChecks["pure"], recorded: boolean): string {
  const { expected, context, turns, user, files, toolResults, vars } = testCase;
  const input = askedText(testCase);
  const script = turns?.map((turn) => [turn.input, turn.expected]);
  // The `vars` of a recorded row describe its output as often as its question, so they count only if a check reads
  // them.
  const rest = [context, script, user, files?.map((file) => file.hash), toolResults, recorded ? undefined : vars];
  const isPlain = checks.length === 0 && typeof expected !== "object" && rest.every((part) => part === undefined);
  // Most rows of a large recorded dataset are plain, and this costs a tenth of hashing them as JSON.
  return isPlain ? wyhash(`${input}\0${expected}`).toString(16) : hashOf([input, expected, checks, rest]);
}

/** A row's hash without FORMER, which may differ between runtimes and is not stored in baselines. */
export function portableRowHash(hash: string): string {
  return hash.includes("#") ? hash.slice(0, hash.indexOf("#")) : hash;
}

/**
 * Compares two hashes of a row, from any release. It returns `undefined` if the case was edited, and otherwise the
 * names of its own judges that are new, gone or changed. With `acceptUnknown`, an `UNKNOWN_HASH` matches any hash.
 */
export function changedRowJudges(before: string, now: string, acceptUnknown = false): string[] | undefined {
  const [[earlier, earlierFormer = earlier], [later, laterFormer = later]] = [parseHash(before), parseHash(now)];
  const match = (a?: string | null, b?: string | null): boolean =>
    a === b || (acceptUnknown && a !== null && b !== null && (a === UNKNOWN_HASH || b === UNKNOWN_HASH));
  // The two former hashes are never compared with each other, because they miss a change to a value that a function
  // reads.
  const pairs: [ParsedHash, ParsedHash][] = [
    [earlier, later],
    [earlier, laterFormer],
    [earlierFormer, later],
  ];
  const same = pairs.filter(([a, b]) => match(a.row, b.row));
  if (same.length === 0) return undefined;
  const names = new Set(same.flatMap(([a, b]) => [...a.judges.keys(), ...b.judges.keys()]));
  return [...names].filter((name) => !same.some(([a, b]) => match(a.judges.get(name), b.judges.get(name))));
}

/** Whether a part of the row's first-release hash could not be computed. */
export function hasUnknownPart(hash: string): boolean {
  if (!hash.includes(UNKNOWN_HASH)) return false;
  return parseHash(hash).some((form) => form && [form.row, ...form.judges.values()].includes(UNKNOWN_HASH));
}

interface ParsedHash {
  row: string;
  judges: URLSearchParams;
}

function parseHash(hash: string): [current: ParsedHash, former?: ParsedHash] {
  const parse = (form: string): ParsedHash => {
    const [row = "", judges] = form.split("?");
    return { row, judges: new URLSearchParams(judges) };
  };
  const [current = "", former] = hash.split("#");
  return former === undefined ? [parse(current)] : [parse(current), parse(former)];
}
