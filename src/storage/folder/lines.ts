import { closeSync, openSync, readSync } from "node:fs";

export interface Line {
  /** Of its first byte in the file. */
  offset: number;
  /** Without the line break. Valid only until the next line is read. */
  bytes: Buffer;
}

const CHUNK_BYTES = 1 << 20;
const LINE_FEED = 10;

/** The complete lines of a file. A last line with no break was cut off by a kill, and is left out. */
export function* readLines(file: string): Generator<Line> {
  const descriptor = openSync(file, "r");
  try {
    let buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    for (let offset = 0; ; ) {
      const chunk = buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, offset));
      let start = 0;
      for (let end = chunk.indexOf(LINE_FEED); end >= 0; end = chunk.indexOf(LINE_FEED, start)) {
        yield { offset: offset + start, bytes: chunk.subarray(start, end) };
        start = end + 1;
      }
      if (chunk.length < buffer.length) return;
      if (start === 0) buffer = Buffer.allocUnsafe(buffer.length * 2);
      offset += start;
    }
  } finally {
    closeSync(descriptor);
  }
}
