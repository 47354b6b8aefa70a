import { expect, test } from "bun:test";
import * as fc from "fast-check";
import * as native from "../../src/core/fast-hash/bun.ts";
import * as portable from "../../src/core/fast-hash/node.ts";

function expectSameHashes(text: string, seed: bigint): void {
  expect(portable.wyhash(text)).toBe(BigInt(Bun.hash(text)));
  expect(portable.xxHash32(text)).toBe(native.xxHash32(text));
  expect(portable.xxHash64(text)).toBe(native.xxHash64(text));
  expect(portable.xxHash64(text, seed)).toBe(native.xxHash64(text, seed));
}

const SEED = fc.bigInt({ min: -(2n ** 53n), max: 2n ** 64n - 1n });

test("the portable hashes equal Bun's at every length", () => {
  const letters = Array.from({ length: 600 }, (_, index) => String.fromCharCode((index * index * 31 + 7) % 127)).join(
    "",
  );
  for (let length = 0; length <= letters.length; length++) expectSameHashes(letters.slice(0, length), BigInt(length));
  for (const length of [21_845, 21_846, 65_536, 300_001]) {
    for (const letter of ["a", "ÿ", "€", "\ud800"]) expectSameHashes(letter.repeat(length), 7n);
  }
});

test("the portable hashes equal Bun's on any text, with lone surrogates too", () => {
  const codeUnit = (min: number, max: number) => fc.integer({ min, max }).map((code) => String.fromCharCode(code));
  const units = [codeUnit(0, 0xff), codeUnit(0, 0xffff), codeUnit(0xd800, 0xdfff)];
  const text = fc.oneof(...[...units, fc.oneof(...units)].map((unit) => fc.string({ unit, size: "medium" })));
  fc.assert(fc.property(text, SEED, expectSameHashes), { seed: 15, numRuns: 5000 });
});

test.each([
  ["Bun's", native],
  ["the portable", portable],
])("%s hashes are pinned, since baselines and case ids hold them", (_, { wyhash, xxHash32, xxHash64 }) => {
  const hashes = (text) =>
    [wyhash(text), xxHash32(text), xxHash64(text), xxHash64(text, 7n)].map((each) => each.toString(16));
  expect(["", "abc", "Grüße 😀 \ud800 ".repeat(9)].map(hashes)).toEqual([
    ["409638ee2bde459", "2cc5d05", "ef46db3751d8e999", "95f0626f6f0a4409"],
    ["2a4f1d7cb516c72", "32d153ff", "44bc2cf5ad770999", "9e755206156676d7"],
    ["93a35217a407c223", "f05c5370", "766365a594c85a83", "24c6c54d37b883e7"],
  ]);
});
