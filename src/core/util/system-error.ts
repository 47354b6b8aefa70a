/** The code of an error from the operating system or the runtime, such as `ENOENT`, or `""` if it has none. */
export function systemCodeOf(error: unknown): string {
  return typeof error === "object" && error !== null && "code" in error && typeof error.code === "string"
    ? error.code
    : "";
}
