import { hash as cryptoHash } from "node:crypto";
import * as fastHash from "#fast-hash";
import { lostInJson } from "./json-value.ts";

// Fast hashes of a text's UTF-8 bytes. Baselines and case ids hold their values, so those must never change.
// Their types are written out, so that the package's declarations need none from a file that differs by runtime.
export const wyhash: (text: string) => bigint = fastHash.wyhash;
export const xxHash32: (text: string) => number = fastHash.xxHash32;
export const xxHash64: (text: string, seed?: bigint) => bigint = fastHash.xxHash64;

export interface ModuleExport {
  path: string;
  name: string;
}

/** A file of the user's code, as a part of what is hashed. */
export class CodeFile {
  constructor(
    /** A hash of what the file does, and of the local files that it imports. */
    readonly hash: string,
    /** What the first release hashed in its place. */
    readonly firstReleaseValue: unknown,
    /** The function in it that is called, if it is a module. */
    readonly moduleExport?: ModuleExport,
  ) {}
}

/** A function, or a file of code. */
export type Code = CodeFile | CallableFunction;

export function isCode(value: unknown): value is Code {
  return typeof value === "function" || value instanceof CodeFile;
}

/**
 * What stands for code in a hash. A function's text is not used, because it differs between runtimes and leaves out the
 * values that the function reads. `core/source` hashes a function by its source.
 */
export function describeCode(code: Code): string {
  return code instanceof CodeFile ? code.hash : "function";
}

/** SHA-256 of a JSON value whatever the order of its keys, as 16 hex digits. `describe` stands in for code in it. */
export function hashOf(value: unknown, describe: (code: Code) => unknown = describeCode): string {
  const json = JSON.stringify(value, (_key, each) => (isCode(each) ? describe(each) : canonical(each)));
  return hashOfJson(json ?? "");
}

export function hashOfJson(json: string): string {
  return cryptoHash("sha256", json, "hex").slice(0, 16);
}

function canonical(value: unknown): unknown {
  if (value instanceof RegExp) return String(value);
  if (typeof value === "bigint") return JSON.rawJSON(String(value));
  if (value === null || typeof value !== "object" || Array.isArray(value)) return value;
  if (Object.getPrototypeOf(value) === Object.prototype && Object.keys(value).length < 2) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/**
 * Turns each Set and Map into an array, because in JSON they would all be `{}`. A value that holds none is returned
 * itself.
 */
export function withCollections(value: unknown, parents: object[] = []): unknown {
  if (typeof value !== "object" || value === null || "toJSON" in value) return value;
  if (parents.includes(value)) return "circular";
  const isCollection = value instanceof Set || value instanceof Map;
  const isList = isCollection || Array.isArray(value);
  // An instance inside a collection, such as a client, may refer to itself, and JSON would then fail on it.
  if (!isList && Object.getPrototypeOf(value) !== Object.prototype)
    return parents.some((parent) => parent instanceof Set || parent instanceof Map)
      ? (lostInJson(value) ?? value)
      : value;
  const parts: unknown[] = isList ? [...value] : Object.values(value);
  const path = [...parents, value];
  const turned = parts.map((part) => withCollections(part, path));
  if (!isCollection && turned.every((part, index) => Object.is(part, parts[index]))) return value;
  return isList ? turned : Object.fromEntries(Object.keys(value).map((key, index) => [key, turned[index]]));
}
