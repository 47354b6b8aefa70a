import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";

/** A fixture that `write.ts` saved. They are compressed, which also keeps formatters from changing them. */
export const fixture = (name) => gunzipSync(readFileSync(join(import.meta.dir, `${name}.gz`)));
export const jsonFixture = (name) => JSON.parse(fixture(`${name}.json`).toString());
