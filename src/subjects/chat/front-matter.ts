const FRONT_MATTER = /^\s*?---[ \t]*(\n.*?)??\n---[ \t]*(?:\n|$)/s;

/** Splits a text file into its YAML front matter and its body. The YAML keeps the file's line numbers. */
export function splitFrontMatter(written: string): { yaml?: string; body: string } {
  const text = written.replace(/\r\n?/g, "\n");
  const match = FRONT_MATTER.exec(text);
  return { yaml: match ? (match[1] ?? "") : undefined, body: text.slice(match?.[0].length).trim() };
}
