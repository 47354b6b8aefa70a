export function isEvalFile(path: string): boolean {
  return /\.eval\.[cm]?[jt]sx?$/.test(path);
}

/** A file that was named outright is taken for an eval file whatever its name, if it is code. */
export function isCode(path: string): boolean {
  return /\.[cm]?[jt]sx?$/.test(path);
}
