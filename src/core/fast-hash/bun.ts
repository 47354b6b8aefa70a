/** Bun has these hashes built in. `node.ts` gives the same values. */

export function wyhash(text: string): bigint {
  return Bun.hash.wyhash(text);
}

export function xxHash32(text: string): number {
  return Bun.hash.xxHash32(text);
}

export function xxHash64(text: string, seed = 0n): bigint {
  return Bun.hash.xxHash64(text, seed);
}
