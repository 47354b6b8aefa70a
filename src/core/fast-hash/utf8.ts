const encoder = new TextEncoder();
const shared = new Uint8Array(1 << 16);
const sharedView = new DataView(shared.buffer);

/**
 * The UTF-8 bytes of a text. A short text goes into a buffer that the next call overwrites, which saves allocating one.
 */
export function utf8(text: string): { bytes: DataView; length: number } {
  if (3 * text.length <= shared.length) return { bytes: sharedView, length: encoder.encodeInto(text, shared).written };
  const { buffer, byteOffset, length } = encoder.encode(text);
  return { bytes: new DataView(buffer, byteOffset, length), length };
}
