import { isRecord } from "../../core/config/validate.ts";
import { asText } from "../../core/model/case.ts";
import { namesCalls } from "../../core/replies/unread-calls.ts";
import type { Piece } from "./events.ts";
import type { ProviderEvent } from "./provider-stream.ts";
import type { ReplyPaths } from "./reply-paths.ts";

/** A whole body or an event, and what it says if it is in a provider's form. */
export type ReadPiece = Piece & { provider?: ProviderEvent };

export interface ReplyText {
  /** `undefined` when no piece holds any, not even an empty one. */
  text?: string;
  /** The text of the events that say that they are reasoning. */
  reasoning: string;
  firstTokenMs?: number;
}

const REASONING_EVENT = /reasoning|thinking|thought/i;

/** Whether a reply is plain text. A whole body that is a list or `null` is not, though in a stream either can be a token. */
export function isPlainText(pieces: Piece[]): boolean {
  return pieces.every(({ json, event }) => (event ? !isRecord(json) : typeof json !== "object"));
}

export function readText(pieces: ReadPiece[], paths: ReplyPaths, isPlain: boolean): ReplyText {
  const found: ReplyText = { reasoning: "" };
  const wanted = paths.written.event;
  for (const piece of pieces) {
    const { event } = piece;
    const texts = isPlain ? [plainText(piece)] : textsIn(piece, paths);
    if (texts.length === 0) continue;
    // The matches in a whole body are separate messages, and those of a stream are tokens.
    const text = texts.join(event ? "" : "\n");
    const names = event?.names.filter((name) => typeof name === "string") ?? [];
    if (event && !(wanted && names.includes(wanted))) {
      const isReasoning = names.some((name) => REASONING_EVENT.test(name));
      if (isReasoning) found.reasoning += text;
      if (wanted || isReasoning || names.some(namesCalls)) continue;
    }
    const repeatsAll = event?.isEnd && text.trim() === found.text?.trim();
    if (!repeatsAll) found.text = (found.text ?? "") + text;
    if (text !== "") found.firstTokenMs ??= event?.afterMs;
  }
  return found;
}

/** A whole body may be a JSON string; in a stream, quotes belong to the text. */
function plainText({ text, json, event }: Piece): string {
  return typeof json === "string" && !event ? json : text;
}

function textsIn({ json, provider }: ReadPiece, paths: ReplyPaths): string[] {
  if (!paths.written.text) return provider?.texts ?? [];
  const isEmpty = (match: unknown): boolean => typeof match === "object" && Object.keys(Object(match)).length === 0;
  const texts = paths.select("text", json).map((match) => (isEmpty(match) ? "" : asText(match)));
  // A path such as `$.parts[*].text` also matches a provider's reasoning.
  return texts.filter((text) => provider?.texts.includes(text) || !provider?.reasoning.includes(text));
}
