import { pipeline, Readable, type Transform } from "node:stream";
import zlib from "node:zlib";

/**
 * Decodes a body by its `Content-Encoding`, and throws if the compressed data breaks off. Bun could do the decoding
 * itself, but it would give us the start of such a body as if that were all of it.
 */
export async function* decompress(body: AsyncIterable<Uint8Array>, encoding: string): AsyncGenerator<Uint8Array> {
  const chunks = body[Symbol.asyncIterator]();
  const first = await chunks.next();
  // An empty body is not valid compressed data, but servers send one under this header anyway.
  if (first.done) return;
  async function* whole(): AsyncGenerator<Uint8Array> {
    yield first.value;
    yield* { [Symbol.asyncIterator]: () => chunks };
  }
  const decoder = decoderFor(encoding.toLowerCase(), first.value[0] ?? 0);
  yield* decoder ? pipeline(Readable.from(whole()), decoder, () => {}) : whole();
}

function decoderFor(encoding: string, firstByte: number): Transform | undefined {
  if (encoding === "gzip" || encoding === "x-gzip") return zlib.createGunzip();
  if (encoding === "br") return zlib.createBrotliDecompress();
  // Node.js has this from 22.15. We never ask for it.
  if (encoding === "zstd") return zlib.createZstdDecompress?.();
  // Some servers leave out zlib's header, whose first byte ends in 8.
  if (encoding === "deflate") return (firstByte & 0xf) === 8 ? zlib.createInflate() : zlib.createInflateRaw();
  return undefined;
}
