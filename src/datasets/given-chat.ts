import { isRecord } from "../core/config/validate.ts";
import { asText, type Case, type GivenMessage, textOf } from "../core/model/case.ts";
import { normalizeColumnName, type RowFields } from "./columns.ts";
import { expectedFrom, isChat, splitOffReply, toMessages, toTools } from "./messages.ts";
import { invalidValueError, isBlank, parseCell, toList } from "./values.ts";

/** The parts of a case that a conversation so far gives. */
type GivenChat = Pick<Case, "input" | "expected" | "tools"> & { messages: GivenMessage[] };

/**
 * Finds a conversation so far in a row's `input` or its `messages`. The columns that it reads are taken out of `vars`,
 * since the subject is sent those, and they hold the expected reply.
 */
export function takeGivenChat(fields: RowFields, vars: Case["vars"], cells = false): GivenChat | undefined {
  const chat = takeChat(fields, vars, cells);
  if (!chat) return undefined;
  const { written, next } = chat;
  const { asked, reply } = next === undefined ? splitOffReply(written) : { asked: [...written, userSays(next)] };
  const messages = toMessages(asked);
  const question = messages.findLast(({ role }) => role === "user");
  const column = columnNamed("tools", vars) ?? columnNamed("functions", vars);
  const tools = column === undefined ? undefined : toTools(vars[column]);
  if (column !== undefined && !columnNamed("messages", vars) && (tools || isBlank(vars[column]))) delete vars[column];
  return {
    input: question ? textOf(question) : "",
    expected: reply && expectedFrom(reply),
    messages,
    tools: tools?.length ? tools : undefined,
  };
}

interface WrittenChat {
  written: Record<string, unknown>[];
  /** The user's next message, where another key of the row holds it. */
  next?: string;
}

function takeChat(fields: RowFields, vars: Case["vars"], cells: boolean): WrittenChat | undefined {
  // Where a format has lists of its own, text is what the user said, whatever it looks like.
  const input = cells ? parseCell(fields.input) : fields.input;
  if (isChat(input)) return withFirstTurn(input, fields);
  if (isRecord(input) && isChat(input.messages) && Array.isArray(vars.preferred_output))
    return takePreference(input, vars);
  const column = columnNamed("messages", vars);
  const listed = column === undefined ? undefined : parseCell(vars[column]);
  if (column === undefined || !Array.isArray(listed)) return undefined;
  if (!isBlank(fields.input)) return besideInput(listed, fields, () => delete vars[column]);
  if (!isChat(listed)) {
    if (!isBlank(fields.output) || !listed.some((item) => isRecord(item) && "role" in item)) return undefined;
    throw invalidValueError(
      "messages",
      listed,
      'Give it a message from the user: { "role": "user", "content": "Hi" }.',
    );
  }
  delete vars[column];
  return withFirstTurn(listed, fields);
}

/** A script of turns goes on from the end of a conversation, so a reply that ends it is not held back. */
function withFirstTurn(written: Record<string, unknown>[], { turns }: RowFields): WrittenChat {
  if (isBlank(turns) || splitOffReply(written).asked === written) return { written };
  const [first] = toList(parseCell(turns));
  return { written, next: asText(isRecord(first) ? first.input : first) };
}

/** `messages` beside an `input` are what came before it, or a log that includes it. They stay a variable too. */
function besideInput(listed: unknown[], fields: RowFields, removeVariable: () => void): WrittenChat | undefined {
  const next = asText(fields.input);
  const whole = [...listed, userSays(next)];
  const isMessage = (item: unknown): boolean => isRecord(item) && ("role" in item || "from" in item);
  if (listed.length === 0 || !listed.every(isMessage) || !isChat(whole)) return undefined;
  const written = whole.slice(0, -1);
  const isQuestion = (item: unknown): boolean => isChat([item]);
  const last = written.findLastIndex(isQuestion);
  const isLog =
    last >= 0 && toMessages(written.slice(last, last + 1)).some((each) => textOf(each).trim() === next.trim());
  if (!isLog) return { written, next };
  // The rest of a recorded row's log is the answer that is being checked, so it is neither given nor expected.
  if (fields.output != null) return { written: written.slice(0, last + 1) };
  if (splitOffReply(written).asked !== written) removeVariable();
  return { written };
}

/** Reads a line of OpenAI's preference JSONL, whose preferred output is the expected reply. */
function takePreference(input: Record<string, unknown>, vars: Case["vars"]): WrittenChat {
  const written = [input.messages, vars.preferred_output].flat() as Record<string, unknown>[];
  delete vars.preferred_output;
  delete vars.non_preferred_output;
  if (input.tools) vars.tools = input.tools;
  return { written };
}

function userSays(content: string): Record<string, unknown> {
  return { role: "user", content };
}

function columnNamed(name: string, vars: Case["vars"]): string | undefined {
  // This runs for every row, so the lengths are compared first.
  for (const key in vars) if (key.length === name.length && normalizeColumnName(key) === name) return key;
  return undefined;
}
