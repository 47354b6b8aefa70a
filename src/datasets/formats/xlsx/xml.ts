// saxen's own decoder breaks a reference to a character such as an emoji.
import { decodeXML as decode } from "entities/decode";
import { Parser } from "saxen";

/** An element's attributes, by their names without a namespace. */
export type Attributes = Record<string, string | undefined>;

/** What to do with each part of a document. Elements are named without their namespace. */
export interface XmlHandlers {
  open(name: string, attributes: () => Attributes): void;
  close?(name: string): void;
  text?(text: string): void;
}

const PIECE_BYTES = 256 * 1024;

/** Parses a document, and pauses after each piece of it so that the caller can hand on what it has gathered. */
export function* parseInPieces(bytes: Uint8Array, { open, close, text }: XmlHandlers): Generator<void> {
  const parser = new Parser();
  const decoder = new TextDecoder("utf-8", { fatal: true });
  parser.on("openTag", (name, attributes) =>
    open(localName(name), () => {
      const read: Attributes = {};
      const written = attributes();
      for (const key in written) read[localName(key)] = decode(written[key] as string);
      return read;
    }),
  );
  parser.on("closeTag", (name) => close?.(localName(name)));
  parser.on("text", (written) => text?.(decode(written.replaceAll("\r\n", "\n"))));
  parser.on("cdata", (written) => text?.(written));
  parser.on("error", (error) => {
    throw error;
  });
  for (let start = 0; start < bytes.length; start += PIECE_BYTES) {
    yield parser.write(decoder.decode(bytes.subarray(start, start + PIECE_BYTES), { stream: true }));
  }
  yield parser.end();
}

/** Parses a whole document. An absent one is taken as empty. */
export function parseXml(bytes: Uint8Array | undefined, handlers: XmlHandlers): void {
  if (bytes) for (const _ of parseInPieces(bytes, handlers));
}

function localName(name: string): string {
  return name.slice(name.indexOf(":") + 1);
}

/** Gathers a string's text from its runs, without the phonetic guides that Japanese text carries. */
export class RichText {
  private gathered = "";
  private isInText = false;
  private isInGuide = false;

  open(name: string): void {
    if (name === "rPh") this.isInGuide = true;
    this.isInText = name === "v" || (name === "t" && !this.isInGuide);
  }

  close(name: string): void {
    if (name === "rPh") this.isInGuide = false;
    this.isInText = false;
  }

  add(text: string): void {
    if (this.isInText) this.gathered += text;
  }

  /** The text since the last call. A character that XML cannot hold is stored like `_x000D_`. */
  take(): string {
    const text = this.gathered;
    this.gathered = "";
    return text.replace(/_x([\da-fA-F]{4})_/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
  }
}
