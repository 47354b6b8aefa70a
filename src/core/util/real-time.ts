import { File } from "node:buffer";

/**
 * The time in milliseconds since 1970, even while a test runner mocks `Date` and `performance`. Runs are ordered by
 * their time stamps, so a mocked one could make an old pass look like the latest run. Both runtimes date a new `File`
 * by the system's clock, which no mock reaches.
 */
export function realNow(): number {
  return new File([], "").lastModified;
}
