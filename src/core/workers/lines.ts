import type { Readable } from "node:stream";

const MAX_LINE_MIB = 32;

interface LineHandlers {
  onLine(line: string): void;
  /** Is called in place of `onLine` for what is too long to keep. */
  onOverflow(limit: string): void;
}

/** Splits a stream at line feeds alone. `readline` would also split at U+2028, which JSON leaves unescaped. */
export function readLines(stream: Readable, { onLine, onOverflow }: LineHandlers): void {
  let open = "";
  stream.setEncoding("utf8");
  stream.on("data", (chunk: string) => {
    const lines = chunk.split("\n");
    lines[0] = open + lines[0];
    open = lines.pop() ?? "";
    for (const line of lines) onLine(line.trimEnd());
    if (open.length <= MAX_LINE_MIB * 2 ** 20) return;
    open = "";
    onOverflow(`${MAX_LINE_MIB} MiB`);
  });
  stream.on("end", () => open !== "" && onLine(open));
  stream.on("error", () => {});
}
