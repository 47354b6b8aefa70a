import { isRecord } from "../core/config/validate.ts";
import { locate } from "../core/config/yaml.ts";
import { type Location, ProofmarkError } from "../core/errors.ts";
import { asText, type Case, noInputError } from "../core/model/case.ts";
import { parsePassages } from "../core/replies/wire.ts";
import type { Attachments } from "./attachments.ts";
import type { ColumnMapper, RowFields } from "./columns.ts";
import { toTurns, toUser, userFromColumns } from "./conversation.ts";
import type { DatasetRow, MappedCase } from "./dataset.ts";
import { takeGivenChat } from "./given-chat.ts";
import { checkDepth } from "./limits.ts";
import { toOutput } from "./output.ts";
import {
  asSpelled,
  invalidValueError,
  isBlank,
  isCitation,
  parseCell,
  parseNames,
  toBoolean,
  toCount,
  toList,
  toName,
} from "./values.ts";

const PASSAGE_KEYS = ["text", "content", "page_content", "pageContent"];

export interface RowSetup {
  columns: ColumnMapper;
  attachments: Attachments;
  /** True if the row comes from a table of cells, as in `DatasetTable`. */
  cells?: boolean;
}

/**
 * Makes a case from a row. Its id is empty if the row has none. For speed, only a row with attachments returns a
 * promise.
 */
export function toCase({ value, at }: DatasetRow, setup: RowSetup): Case | Promise<Case> {
  try {
    if (!isRecord(value)) throw notARowError(value);
    const { fields, vars } = setup.columns.split(value);
    for (const key in value) if (typeof value[key] === "object" && key !== "evaluators") checkDepth(value[key]);
    const testCase = buildCase(fields, vars, setup, at);
    if (isBlank(fields.files)) return testCase;
    const paths = toList(parseNames(fields.files)).map((path) => toName("A file", path));
    return setup.attachments.open(paths, at).then((files) => (files.length > 0 ? { ...testCase, files } : testCase));
  } catch (error) {
    throw error instanceof ProofmarkError ? error.locatedAt(at) : error;
  }
}

function notARowError(value: unknown): ProofmarkError {
  const unnamed = Array.isArray(value) ? " A list names no columns; a conversation goes under messages." : "";
  return invalidValueError("A row", value, `Write a mapping, such as { "input": "Hello" }.${unnamed}`);
}

function buildCase(
  fields: RowFields,
  vars: Case["vars"],
  { columns, cells }: RowSetup,
  at: Location | undefined,
): Case {
  const chat = takeGivenChat(fields, vars, cells);
  const hasInput = fields.input != null && !(cells && isBlank(fields.input));
  const input = chat?.input ?? (hasInput ? asText(fields.input) : undefined);
  const testCase: MappedCase = {
    id: isBlank(fields.id) ? "" : toName("id", fields.id),
    input: input ?? "",
    expected: chat ? chat.expected : isBlank(fields.expected) ? undefined : fields.expected,
    vars,
    tags: isBlank(fields.tags) ? [] : toTags(fields.tags),
    output: fields.output == null ? undefined : toOutput(fields.output, vars, input),
    at,
  };
  if (columns.mapped) testCase.mapped = columns.mapped;
  if (chat) testCase.messages = chat.messages;
  if (chat?.tools) testCase.tools = chat.tools;
  const expectedList = cells ? listIn(testCase.expected) : undefined;
  if (expectedList) testCase.expectedList = expectedList;
  if (!isBlank(fields.context)) testCase.context = toContext((cells && passagesIn(fields.context)) || fields.context);
  if (!isBlank(fields.evaluators)) testCase.evaluators = toEvaluators(fields.evaluators);
  if (!isBlank(fields.must_pass)) testCase.mustPass = toBoolean("must_pass", fields.must_pass);
  if (!isBlank(fields.tool_results)) testCase.toolResults = parseCell(fields.tool_results);
  if (!isBlank(fields.turns)) {
    testCase.turns = toTurns(fields.turns, input);
    testCase.input = testCase.turns[0]?.input ?? "";
  }

  // `user`, `model` and `trial` are also ordinary column names, such as a log's user or a car's model. Where they
  // cannot be meant as fields, they become variables.
  const user = parseCell(fields.user);
  if (isRecord(user) && ("goal" in user || locate(user) || input === undefined)) testCase.user = toUser(user);
  else if (user !== undefined) vars.user = fields.user;
  else if (!testCase.output && !testCase.turns) testCase.user = userFromColumns(vars, input !== undefined);
  if ("output" in fields) {
    if (!isBlank(fields.model)) testCase.model = toName("model", fields.model);
    if (!isBlank(fields.trial)) testCase.trial = toCount("trial", fields.trial);
  } else {
    if (fields.model !== undefined) vars.model = fields.model;
    if (fields.trial !== undefined) vars.trial = fields.trial;
  }

  if (input === undefined && !testCase.turns && !testCase.user) {
    columns.requireSeen(["input"], at);
    const recorded = cells ? !isBlank(fields.output) : testCase.output !== undefined;
    if (!recorded && ("input" in fields || Object.keys(vars).length === 0)) throw noInputError(testCase, []);
    testCase.noInput = true;
  }
  return testCase;
}

/** Text is also split at commas. As one tag, "refunds, urgent" would silently match neither `refunds` nor `urgent`. */
function toTags(written: unknown): string[] {
  return [...new Set(toList(parseNames(written), /[\r\n,;]/).map((tag) => toName("A tag", tag)))];
}

/** The list that an `expected` cell spells. An empty list is left as text, since it could expect nothing. */
function listIn(cell: unknown): unknown[] | undefined {
  if (typeof cell !== "string") return undefined;
  const parsed = parseCell(cell);
  return Array.isArray(parsed) && parsed.length > 0 && !isCitation(cell) ? parsed : undefined;
}

/** The passages that a `context` cell lists. A list of anything else, such as a table's records, is one passage. */
function passagesIn(cell: unknown): unknown[] | undefined {
  const parsed = parseCell(cell);
  const isPassage = (item: unknown): boolean =>
    isRecord(item) ? PASSAGE_KEYS.some((key) => key in item) : item === null || typeof item === "string";
  return Array.isArray(parsed) && parsed.every(isPassage) ? parsed : undefined;
}

function toContext(written: unknown): Case["context"] {
  const passages = parsePassages(
    toList(Array.isArray(written) ? written : [written]).map((item) =>
      isRecord(item) && "id" in item ? { ...item, id: asSpelled(item, "id") } : item,
    ),
  );
  return passages.length > 0 ? passages : undefined;
}

function toEvaluators(written: unknown): unknown[] {
  const entries = parseCell(written);
  return typeof entries === "string" ? toList(entries).map((kind) => toName("evaluators", kind)) : toList(entries);
}
