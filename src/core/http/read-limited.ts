export interface LimitedBody {
  /** At most the limit. */
  bytes: Uint8Array<ArrayBuffer>;
  /** False if there was more. */
  complete: boolean;
}

/** Stops reading once it has passed `maxBytes`, so that a body without end cannot fill the memory. */
export async function readLimited(body: AsyncIterable<Uint8Array>, maxBytes: number): Promise<LimitedBody> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > maxBytes) break;
  }
  return { bytes: Buffer.concat(chunks, Math.min(size, maxBytes)), complete: size <= maxBytes };
}
