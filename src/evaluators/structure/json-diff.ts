import { isRecord } from "../../core/config/validate.ts";
import { isRounded } from "../../core/util/long-integers.ts";
import { showJson } from "./json-answer.ts";

export interface JsonDiff {
  /** The leaves of the expected value, and the fields that only the actual one has. */
  fields: number;
  wrong: number;
  /** The first few of the wrong fields, each as a phrase. */
  differences: string[];
}

const MAX_DIFFERENCES = 10;

/** Compares field by field: objects by key, lists by position. `allowExtra` lets an object have further keys. */
export function diffJson(expected: unknown, actual: unknown, allowExtra = false): JsonDiff {
  const diff: JsonDiff = { fields: 0, wrong: 0, differences: [] };
  const path: (string | number)[] = [];

  const countField = (matches: boolean, want: unknown, got: unknown): void => {
    diff.fields++;
    if (!matches && diff.wrong++ < MAX_DIFFERENCES) diff.differences.push(describe(path, want, got));
  };
  const descend = (key: string | number, want: unknown, got: unknown): void => {
    path.push(key);
    compare(want, got);
    path.pop();
  };
  const compare = (written: unknown, got: unknown): void => {
    // A date written in code is compared as the text that JSON makes of it.
    const want = isRecord(written) && typeof written.toJSON === "function" ? written.toJSON() : written;
    if (Array.isArray(want) && want.length > 0) {
      const items = Array.isArray(got) ? got : [];
      for (let i = 0; i < Math.max(want.length, items.length); i++) descend(i, want[i], items[i]);
    } else if (isRecord(want) && Object.keys(want).length > 0) {
      const fields = isRecord(got) ? got : {};
      for (const key of Object.keys(want)) {
        descend(key, want[key], Object.hasOwn(fields, key) ? fields[key] : undefined);
      }
      const extra = allowExtra ? [] : Object.keys(fields).filter((key) => !Object.hasOwn(want, key));
      for (const key of extra) descend(key, undefined, fields[key]);
    } else {
      countField(leafMatches(want, got, allowExtra), want, got);
    }
  };

  compare(expected, actual);
  return diff;
}

/** An empty list or object is a leaf too. */
function leafMatches(want: unknown, got: unknown, allowExtra: boolean): boolean {
  if (Array.isArray(want)) return Array.isArray(got) && got.length === 0;
  if (isRecord(want)) return isRecord(got) && (allowExtra || Object.keys(got).length === 0);
  return sameScalar(want, got);
}

/** 1e21 is a number, and the same written out in digits is a bigint. */
function sameScalar(a: unknown, b: unknown): boolean {
  return (
    a === b || (typeof a === "bigint" ? isRounded(b) && a === BigInt(b) : typeof b === "bigint" && sameScalar(b, a))
  );
}

function describe(path: (string | number)[], want: unknown, got: unknown): string {
  const steps = path.map((key) => (/^[A-Za-z_]\w{0,60}$/.test(String(key)) ? `.${key}` : `[${showJson(key)}]`));
  const place = `$${steps.join("")}`;
  if (want === undefined) return `${place} is not expected`;
  return got === undefined ? `${place} is missing` : `${place} is ${showJson(got)}, not ${showJson(want)}`;
}

export function jsonEquals(a: unknown, b: unknown): boolean {
  return typeof a === "object" ? diffJson(a, b).wrong === 0 : sameScalar(a, b);
}
