/** The hashes that Bun has built in, in plain JavaScript. The libraries for them start asynchronously or are native. */

export { wyhash } from "./wyhash.ts";
export { xxHash32, xxHash64 } from "./xxhash.ts";
