import { readJson } from "./json.ts";

export interface SplitText {
  answer: string;
  /** Absent when the text holds none. */
  reasoning?: string;
}

/** How each family of models opens and closes its reasoning. */
const MARKERS = new Map([
  ["<think>", "</think>"],
  ["<thinking>", "</thinking>"],
  ["[think]", "[/think]"],
  ["<seed:think>", "</seed:think>"],
  ["◁think▷", "◁/think▷"],
  ["<|start_thinking|>", "<|end_thinking|>"],
  ["<|begin_of_thought|>", "<|end_of_thought|>"],
  ["<|channel>thought", "<channel|>"],
  ["<thought>", "</thought>"],
  ["<reasoning>", "</reasoning>"],
]);

/** These are also ordinary XML elements, so they mark reasoning only ahead of the answer. */
const ONLY_LEADING = /^<\/?(?:thought|reasoning)>$/;

const ANY_MARKER = [...MARKERS]
  .flat()
  .map((marker) => marker.replace(/[[\]|]/g, "\\$&"))
  .join("|");
const HAS_MARKER = new RegExp(ANY_MARKER, "i");
const MARKER_OR_CODE = new RegExp(`${ANY_MARKER}|\`\`\`[^]*?\`\`\`|\`[^\`\\n]{1,200}\``, "gi");

/** One message of gpt-oss's Harmony format: its header, which names the channel, and its text. */
const HARMONY_MESSAGE = /<\|channel\|>(.{1,200}?)<\|message\|>(.*?)(?=<\|(?:end|return|call|start|channel)\|>|$)/gs;
const HARMONY_START = /^\s*(?:<\|start\|>)?(?:assistant)?<\|channel\|>/;
/** What is left of that format when a server drops its special tokens. */
const BARE_HARMONY = /^\s*analysis(.*?)assistantfinal(.*)$/s;

/** Separates a model's reasoning from its answer. An answer that only talks about the markers is left whole. */
export function splitReasoning(text: string): SplitText {
  if (HARMONY_START.test(text)) return splitChannels(text);
  const [, analysis, final] = BARE_HARMONY.exec(text) ?? [];
  if (final !== undefined) return { answer: final.trim(), reasoning: joinReasoning([analysis]) };
  return HAS_MARKER.test(text) && !readJson(text, true) ? splitBlocks(text) : { answer: text };
}

/** Several pieces of reasoning as one text, or `undefined` when all are blank. */
export function joinReasoning(pieces: (string | undefined)[]): string | undefined {
  return pieces.flatMap((piece) => piece?.trim() || []).join("\n\n") || undefined;
}

/** The user sees the final channel, and commentary that is not addressed to a tool. */
function splitChannels(text: string): SplitText {
  const [shown, hidden]: [string[], string[]] = [[], []];
  for (const [, header = "", message = ""] of text.matchAll(HARMONY_MESSAGE)) {
    const isShown = /^(?:final|commentary)/.test(header) && !header.includes("to=");
    (isShown ? shown : hidden).push(message.trim());
  }
  return { answer: shown.join("\n\n"), reasoning: joinReasoning(hidden) };
}

function splitBlocks(text: string): SplitText {
  const blocks: string[] = [];
  let answer = "";
  let answered = false;
  let mentioned = false;
  let from = 0;
  const scanner = new RegExp(MARKER_OR_CODE);
  for (let match = scanner.exec(text); match; match = scanner.exec(text)) {
    const marker = match[0].toLowerCase();
    if (marker.startsWith("`")) continue;
    const before = text.slice(from, match.index);
    const leads: boolean = !answered && !mentioned && before.trim() === "";
    const closing = MARKERS.get(marker);
    if (closing === undefined) {
      // A chat template may write the opening marker itself, so that the reply has only the closing one.
      const isFirst = blocks.length === 0 && !mentioned && !ONLY_LEADING.test(marker);
      if (isFirst && !isInSentence(text, match.index, scanner.lastIndex)) {
        blocks.push(before);
        from = scanner.lastIndex;
      } else mentioned = true;
      continue;
    }
    if (!leads && (ONLY_LEADING.test(marker) || followsWord(text, match.index))) {
      mentioned = true;
      continue;
    }
    const end = indexOfMarker(text, closing, scanner.lastIndex);
    // Text after the answer's start is hidden from the checks only by a block that is properly closed.
    if (end < 0 && !leads) break;
    answer += before;
    answered ||= before.trim() !== "";
    blocks.push(text.slice(scanner.lastIndex, end < 0 ? undefined : end));
    from = end < 0 ? text.length : end + closing.length;
    scanner.lastIndex = from;
  }
  if (blocks.length === 0) return { answer: text };
  return { answer: (answer + text.slice(from)).trim(), reasoning: joinReasoning(blocks) };
}

function indexOfMarker(text: string, marker: string, from: number): number {
  const pattern = new RegExp(marker.replace(/[[\]|]/g, "\\$&"), "gi");
  pattern.lastIndex = from;
  return pattern.exec(text)?.index ?? -1;
}

/** As in `Use <think> tags` or `"<think>"`. A model starts to reason between sentences, not within one. */
function followsWord(text: string, start: number): boolean {
  return /(?:[\p{L}\p{N},:] |["'“‘(])$/u.test(text.slice(Math.max(0, start - 3), start));
}

/** As in `The tag </think> ends it`, where the sentence goes on after the marker. */
function isInSentence(text: string, start: number, end: number): boolean {
  return followsWord(text, start) && /^(?: \p{Ll}|[.,;:"'”’)])/u.test(text.slice(end, end + 3));
}
