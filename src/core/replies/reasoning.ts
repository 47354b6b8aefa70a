import { readJson } from "../util/json.ts";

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

const patternOf = (marker: string): string => marker.replace(/[[\]|]/g, "\\$&");
const ANY_MARKER = new RegExp([...MARKERS].flat().map(patternOf).join("|"), "i");
const OPENINGS = [...MARKERS.keys()].filter((marker) => !ONLY_LEADING.test(marker));
const OPENING_OR_CODE = new RegExp(`${OPENINGS.map(patternOf).join("|")}|\`\`\`[^]*?\`\`\`|\`[^\`\\n]{1,200}\``, "gi");

/** One message of gpt-oss's Harmony format: its header, which names the channel, and its text. */
const HARMONY_MESSAGE = /<\|channel\|>(.{1,200}?)<\|message\|>(.*?)(?=<\|(?:end|return|call|start|channel)\|>|$)/gs;
const HARMONY_START = /^\s*(?:<\|start\|>)?(?:assistant)?<\|channel\|>/;
/** What is left of that format when a server drops its special tokens. */
const BARE_HARMONY = /^\s*analysis(.*?)assistantfinal(.*)$/s;

/** A fast test that rules out most texts before `splitReasoning`. */
export function mayHoldMarker(text: string): boolean {
  return text.includes("<") || text.includes("[") || text.includes("◁") || text.includes("assistantfinal");
}

/** Separates a model's reasoning from its answer. An answer that only talks about the markers is left whole. */
export function splitReasoning(text: string): SplitText {
  // A prompt may end with the first channel's marker, which the reply then lacks.
  if (text.startsWith("analysis<|message|>")) return splitChannels(`<|channel|>${text}`);
  if (HARMONY_START.test(text)) return splitChannels(text);
  const [, analysis, final] = BARE_HARMONY.exec(text) ?? [];
  if (final !== undefined) return { answer: final.trim(), reasoning: joinReasoning([analysis]) };
  return ANY_MARKER.test(text) && !readJson(text, true) ? splitBlocks(text) : { answer: text };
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
    const recipient = /to=\S+/.exec(header)?.[0];
    if (isShown) shown.push(message.trim());
    else hidden.push(recipient ? `${recipient} ${message}` : message);
  }
  return { answer: shown.join("\n\n"), reasoning: joinReasoning(hidden) };
}

function splitBlocks(text: string): SplitText {
  const blocks: string[] = [];
  let rest = text;
  for (let block = leadingBlock(rest); block; block = leadingBlock(rest)) {
    blocks.push(block.reasoning);
    rest = block.rest;
  }
  const answer = withoutInnerBlocks(rest, blocks);
  return blocks.length === 0 ? { answer: text } : { answer: answer.trim(), reasoning: joinReasoning(blocks) };
}

/** The reasoning with which a text starts, if it does. */
function leadingBlock(text: string): { reasoning: string; rest: string } | undefined {
  const found = ANY_MARKER.exec(text);
  if (!found) return undefined;
  const marker = found[0].toLowerCase();
  const [before, after] = [text.slice(0, found.index), text.slice(found.index + marker.length)];
  const closing = MARKERS.get(marker);
  if (closing === undefined) {
    // A chat template may write the opening marker itself, so that the reply has only the closing one.
    const isMentioned =
      ONLY_LEADING.test(marker) || (followsWord(before) && !startsAnswer(after)) || isListItem(before);
    return isMentioned ? undefined : { reasoning: before, rest: after };
  }
  if (before.trim() !== "") return undefined;
  const end = indexOfMarker(after, closing);
  if (end >= 0) return { reasoning: after.slice(0, end), rest: after.slice(end + closing.length) };
  // Without a closing marker, this is reasoning that was cut off, unless it goes on like the sentence "<think> tags
  // hold reasoning."
  return /^ \p{Ll}/u.test(after) ? undefined : { reasoning: after, rest: "" };
}

/** Once the answer has begun, only a block that is properly closed is taken out of it, and added to `blocks`. */
function withoutInnerBlocks(text: string, blocks: string[]): string {
  let answer = "";
  let from = 0;
  const scanner = new RegExp(OPENING_OR_CODE);
  for (let match = scanner.exec(text); match; match = scanner.exec(text)) {
    const closing = MARKERS.get(match[0].toLowerCase());
    if (closing === undefined || followsWord(text.slice(Math.max(0, match.index - 3), match.index))) continue;
    const length = indexOfMarker(text.slice(scanner.lastIndex), closing);
    if (length < 0) break;
    answer += text.slice(from, match.index);
    blocks.push(text.slice(scanner.lastIndex, scanner.lastIndex + length));
    from = scanner.lastIndex + length + closing.length;
    scanner.lastIndex = from;
  }
  return answer + text.slice(from);
}

function indexOfMarker(text: string, marker: string): number {
  return text.search(new RegExp(patternOf(marker), "i"));
}

/**
 * Whether a marker is only mentioned, as in `Use <think> tags`, `"<think>"` or `**<think>**`. A model starts to reason
 * between sentences, not within one.
 */
function followsWord(before: string): boolean {
  return /(?:[\p{L}\p{N}:] |(?:^|\s)(?:["'“‘(`]|\*\*?))$/u.test(before.slice(-3));
}

function isListItem(before: string): boolean {
  return /(?:^|\n)\s*[-*•] $/.test(before.slice(-10));
}

/** Whether a new line or sentence follows a marker. After a mere mention, the same sentence would go on or end. */
function startsAnswer(after: string): boolean {
  return /^(?: *\n\s*\S| ?[\p{Lu}\p{N}{[])/u.test(after);
}
