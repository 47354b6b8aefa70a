// Finds a row's conversation so far, in its `input` or its `messages`.

import { isRecord } from "../core/config/validate.ts";
import { asText, type Case, type GivenMessage, textOf } from "../core/model/case.ts";
import type { Fields } from "../core/util/collections.ts";
import { normalizeColumnName, type RowFields } from "./columns.ts";
import { endsWithReply, expectedFrom, isChat, isMessage, splitOffReply, toMessages, toTools } from "./messages.ts";
import { invalidValueError, isBlank, parseCell, toList, UNQUOTED_LIST_HINT } from "./values.ts";

const CHAT_START = /^\s*\[\s*\{\s*['"](?:role|from|content)['"]\s*:/;
const ROLE = /['"](?:role|from)['"]\s*:\s*['"]?(?:system|developer|user|human)\b/;

/** The parts of a case that a conversation so far gives. */
type GivenChat = Pick<Case, "input" | "expected" | "tools"> & { messages: GivenMessage[] };

/** A conversation as the row has it. */
interface WrittenChat {
  written: Fields[];
  /** The user's next message, where another key of the row holds it. */
  next?: string;
  tools?: unknown;
  /** The columns that stop being variables. A subject is sent its variables, and these may hold the expected reply. */
  taken: string[];
}

/** Reads the row's conversation so far, if it has one, and takes the columns that held it out of `vars`. */
export function takeGivenChat(fields: RowFields, vars: Case["vars"], cells = false): GivenChat | undefined {
  try {
    const chat = findChat(fields, vars, cells);
    return chat && readChat(chat, fields, vars);
  } catch (error) {
    // A recorded answer can be scored without it, and logs come in more forms than we know.
    if (isBlank(fields.output)) throw error;
    return undefined;
  }
}

function readChat({ written, next, tools: offered, taken }: WrittenChat, fields: RowFields, vars: Fields): GivenChat {
  const { asked, reply } = next === undefined ? splitOffReply(written) : { asked: [...written, userSays(next)] };
  const messages = toMessages(asked);
  const toolsColumn = columnNamed("tools", vars) ?? columnNamed("functions", vars);
  const tools = toTools(offered ?? (toolsColumn && vars[toolsColumn]));
  const expected = expectedOf(fields.expected, reply);
  for (const column of taken) delete vars[column];
  if (toolsColumn && !columnNamed("messages", vars) && (tools || isBlank(vars[toolsColumn]))) delete vars[toolsColumn];
  const input = textOf(messages.findLast(({ role }) => role === "user") as GivenMessage);
  return { input, expected, messages, tools: tools?.length ? tools : undefined };
}

/** The row's own `expected` comes first. Beside a conversation, it may be written as the assistant's message. */
function expectedOf(written: unknown, reply: Fields | undefined): unknown {
  if (isBlank(written)) return reply && expectedFrom(reply);
  const [message, another] = [parseCell(written)].flat();
  return isRecord(message) && message.role === "assistant" && !another ? expectedFrom(message) : written;
}

function findChat(fields: RowFields, vars: Fields, cells: boolean): WrittenChat | undefined {
  // Where a format has lists of its own, text is what the user said, whatever it looks like.
  const input = cells ? parseChat("input", fields.input) : fields.input;
  if (isChat(input)) return { written: input, next: firstTurnAfter(input, fields), taken: [] };
  if (isRecord(input) && isChat(input.messages) && Array.isArray(vars.preferred_output)) {
    // This is a line of OpenAI's preference JSONL.
    const written = [...input.messages, ...vars.preferred_output.filter(isRecord)];
    return { written, tools: input.tools, taken: ["preferred_output", "non_preferred_output"] };
  }
  const column = columnNamed("messages", vars);
  const listed = column && (isBlank(fields.input) ? parseChat(column, vars[column]) : parseCell(vars[column]));
  if (!column || !Array.isArray(listed) || !listed.some(isMessage)) return undefined;
  if (!isBlank(fields.input)) return listed.every(isMessage) ? besideInput(listed, column, fields) : undefined;
  if (!isChat(listed)) {
    throw invalidValueError(
      "messages",
      listed,
      'Give it a message from the user: { "role": "user", "content": "Hi" }.',
    );
  }
  // Anthropic's form keeps the system message beside the others.
  const system =
    typeof vars.system === "string" && !isBlank(vars.system) ? [{ role: "system", content: vars.system }] : [];
  return { written: [...system, ...listed], next: firstTurnAfter(listed, fields), taken: [column] };
}

/** Parses a cell that may hold a conversation. One that is cut short or has no quotes must not be sent as a message. */
function parseChat(column: string, cell: unknown): unknown {
  const parsed = parseCell(cell);
  if (typeof parsed !== "string" || !CHAT_START.test(parsed) || !ROLE.test(parsed)) return parsed;
  throw invalidValueError(column, cell, `Write the whole conversation as JSON. ${UNQUOTED_LIST_HINT}`);
}

/** A script of turns goes on from the end of a conversation, so a reply that ends it is not held back. */
function firstTurnAfter(written: Fields[], { turns }: RowFields): string | undefined {
  if (isBlank(turns) || !endsWithReply(written)) return undefined;
  const [first] = toList(parseCell(turns));
  return asText(isRecord(first) ? first.input : first);
}

/** `messages` beside an `input` are what came before it, or a log that includes it. They stay a variable too. */
function besideInput(written: Fields[], column: string, fields: RowFields): WrittenChat {
  const next = asText(fields.input);
  const last = written.findLastIndex((message) => isChat([message]));
  const isLog = last >= 0 && toMessages([written[last] as Fields]).some((each) => textOf(each).trim() === next.trim());
  if (!isLog) return { written, next, taken: [] };
  // The rest of a recorded row's log is the answer that is being checked, so it is neither given nor expected.
  if (fields.output != null) return { written: written.slice(0, last + 1), taken: [] };
  return { written, taken: endsWithReply(written) ? [column] : [] };
}

function userSays(content: string): Fields {
  return { role: "user", content };
}

function columnNamed(name: string, vars: Fields): string | undefined {
  // This runs for every row, so the lengths are compared first.
  for (const key in vars) if (key.length === name.length && normalizeColumnName(key) === name) return key;
  return undefined;
}
