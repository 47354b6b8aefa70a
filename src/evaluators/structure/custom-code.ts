import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { types } from "node:util";
import { readText } from "../../core/config/files.ts";
import type { Scope } from "../../core/config/scope.ts";
import { validateInPlace } from "../../core/config/validate.ts";
import { messageOf, ProofmarkError } from "../../core/errors.ts";
import { createCallLimit } from "../../core/user-code/call-limit.ts";
import { importUserModule } from "../../core/user-code/modules.ts";
import { watchThread } from "../../core/user-code/thread-watchdog.ts";
import { abortAfter, abortable } from "../../core/util/abortable.ts";
import { CodeFile } from "../../core/util/hash.ts";
import { readJson } from "../../core/util/json.ts";
import { toJson } from "../../core/util/long-integers.ts";
import { runCommand } from "../../core/util/run-command.ts";
import { suggest } from "../../core/util/suggest.ts";
import type { EvaluatorDeclaration, EvaluatorSetup, Grade, Grader } from "../define.ts";
import { requireJsonValue } from "../text/reference.ts";
import { filesOfCommand } from "./custom-files.ts";
import { readReply } from "./custom-reply.ts";
import {
  type CustomOptions,
  commandSample,
  findValueField,
  functionSample,
  type UntypedFunction,
} from "./custom-sample.ts";

export async function functionGrader(
  run: UntypedFunction,
  options: CustomOptions,
  hasTarget: boolean,
): Promise<Grader> {
  const valueField = await findValueField(run, 0);
  return {
    grade(sample) {
      const reply = run(functionSample(sample, { options, hasTarget, valueField }));
      // In a vm context, as in some test runners, the promise of `fetch` is not an instance of our Promise.
      return types.isPromise(reply) ? Promise.resolve(reply).then((settled) => readReply(settled)) : readReply(reply);
    },
  };
}

export async function commandGrader(
  cmd: string[],
  options: CustomOptions,
  timeoutMs: number,
  { files }: Scope,
): Promise<Grader> {
  return {
    identity: await filesOfCommand(cmd, files),
    check: ({ expected }) => requireJsonValue(expected),
    async grade(sample) {
      const stdin = `${toJson(commandSample(sample, options))}\n`;
      const output = await runCommand({ cmd, cwd: files.directory, stdin, timeoutMs, signal: sample.call.signal });
      return readReply((readJson(output.lastLine, true) ?? { value: output.lastLine }).value, output.stderrNote);
    },
  };
}

/** Loads a module's export. The `CodeFile` identifies its source in the check's hash. */
export async function loadExport(path: string, name: string, { files }: Scope): Promise<[unknown, CodeFile]> {
  const source = await readText(files, path);
  const file = resolve(files.directory ?? ".", path);
  const exports: Record<string, unknown> = await importUserModule(file).catch((error) => {
    const reason = `${files.label(path)} does not load: ${messageOf(error)}`;
    throw new ProofmarkError("custom_unusable", reason, { hint: "Run it by hand to see why." });
  });
  if (typeof exports[name] === "function") {
    const { hashOfExport } = await import("../../core/source/file-hash.ts");
    return [exports[name], new CodeFile(hashOfExport(file, name), source, { path: realpathSync(file), name })];
  }
  const names = Object.keys(exports).filter((each) => typeof exports[each] === "function");
  const hint = names.length > 0 ? `Name one with export. ${suggest(name, names)}` : undefined;
  throw new ProofmarkError("custom_unusable", `${files.label(path)} exports no function as "${name}"`, { hint });
}

/** Runs what `defineEvaluator` declared, with `options` as its parameters. */
export async function declaredGrader(
  declaration: EvaluatorDeclaration,
  options: CustomOptions,
  setup: EvaluatorSetup,
): Promise<Grader> {
  const params = validateInPlace(declaration.params, options, { label: `${declaration.kind} options` });
  const { needs = [] } = declaration.traits?.(params) ?? {};
  const unmet = needs.find((need) => need !== "expected");
  if (unmet) {
    const hint = "Import it in a TypeScript eval file instead.";
    throw new ProofmarkError("custom_unusable", `${declaration.kind} needs the ${unmet}, which custom cannot ask for`, {
      hint,
    });
  }
  const created = await declaration.create(params, setup);
  const grader = typeof created === "function" ? { grade: created } : created;
  return {
    ...grader,
    check(testCase) {
      if (needs.length > 0 && testCase.expected === undefined) {
        throw new ProofmarkError("expected_missing", `${declaration.kind} needs "expected", and the row has none`);
      }
      grader.check?.(testCase);
    },
  };
}

/** Stops waiting for a function that loops, or whose promise never settles. */
export function withTimeout(grade: Grade, timeoutMs: number): Grade {
  const tooSlow = (): Error =>
    new ProofmarkError("evaluator_failed", `The custom evaluator timed out after ${timeoutMs} ms`);
  const limited = createCallLimit(timeoutMs, tooSlow);
  const inTime = async <T>(graded: Promise<T>, signal: AbortSignal): Promise<T> => {
    using deadline = abortAfter(timeoutMs, tooSlow, signal);
    using _watch = watchThread(timeoutMs);
    return await abortable(graded, deadline.signal);
  };
  return (sample) => {
    const graded = limited(() => grade(sample));
    return graded instanceof Promise ? inTime(graded, sample.call.signal) : graded;
  };
}
