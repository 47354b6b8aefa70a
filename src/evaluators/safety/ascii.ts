/** Whether a text is all ASCII. Counting its bytes is several times as fast as a regex. */
export function isAscii(text: string): boolean {
  return Buffer.byteLength(text) === text.length;
}
