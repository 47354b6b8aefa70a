/** Bun loads TypeScript by itself. */
export function importFile(path: string): Promise<Record<string, unknown>> {
  return import(path);
}
