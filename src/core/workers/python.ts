import { existsSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { openFile } from "../config/files.ts";
import type { Scope } from "../config/scope.ts";
import { ProofmarkError } from "../errors.ts";
import { hashOfPythonModule, locatePythonModule } from "../source/python.ts";
import { isFile } from "../util/is-file.ts";
import { quote } from "../util/text.ts";
import { WorkerPool } from "./pool.ts";
import { launchProcess } from "./process.ts";
import call from "./python/call.py" with { type: "text" };
import frameworks from "./python/frameworks.py" with { type: "text" };
import functions from "./python/functions.py" with { type: "text" };
import main from "./python/main.py" with { type: "text" };
import plain from "./python/plain.py" with { type: "text" };
import serve from "./python/serve.py" with { type: "text" };
import threads from "./python/threads.py" with { type: "text" };
import watch from "./python/watch.py" with { type: "text" };
import { type Expectation, requireReady, sharedPool } from "./start.ts";

/** The worker's modules, each after those that it imports. */
const SOURCES = { watch, frameworks, plain, functions, threads, call, serve, main };

/**
 * Reads those modules from the first line of standard input, so that the worker needs no file. The working folder
 * leaves the import path first, since a project's `json.py` or `types.py` would hide the standard one.
 */
const BOOTSTRAP = `import sys
if sys.version_info < (3, 9):
    print('{"ready": false, "error": "Python 3.9 or later is needed, and this is %s"}' % sys.version.split()[0])
    sys.exit()
sys.path[:] = filter(None, sys.path)
import json
package = sys.modules["_proofmark"] = type(sys)("_proofmark")
for name, source in json.loads(sys.stdin.buffer.readline()).items():
    module = sys.modules["_proofmark." + name] = type(sys)("_proofmark." + name)
    module.__package__ = "_proofmark"
    exec(compile(source, "<proofmark " + name + ">", "exec"), vars(module))
module.main(*sys.argv[1:])`;

export interface PythonModule extends Pick<Expectation, "export" | "code" | "at" | "signal"> {
  /** The file, from the scope's folder. */
  path: string;
  /** The interpreter, or a command that starts one. */
  python?: string | string[];
  env?: Record<string, string>;
  startTimeoutMs?: number;
  /** Those who give the same name share the workers of a file. */
  sharedBy: string;
}

interface StartingPython {
  pool: WorkerPool;
  /** It covers the file, and the local files that it imports. */
  hash: string;
  /** Rejects unless the file is imported, and has the function. */
  ready: Promise<void>;
}

/** Begins to import a Python file in a worker. */
export function startPython(module: PythonModule, scope: Scope): StartingPython {
  const { host } = scope;
  // The host names each export after its code, so there is no file to hash.
  if (host?.module === module.path) {
    const pool = sharedPool(scope, [module.sharedBy, host.module], () => new WorkerPool(host.launch));
    return { pool, hash: "", ready: requireReady(pool, { ...module, label: "The Python process" }) };
  }
  openFile(scope.files, module.path, module.at);
  const cwd = resolve(scope.files.directory ?? ".");
  const label = scope.files.label(module.path);
  const located = locatePythonModule(resolve(cwd, module.path), [cwd, process.cwd()]);
  const hash = hashOfPythonModule(located);
  const interpreter = module.python ? [module.python].flat() : [findInterpreter(dirname(located.path))];
  const [program = ""] = interpreter;
  const command = {
    name: `The worker for ${label}`,
    cmd: [...interpreter, "-u", "-c", BOOTSTRAP, located.path, located.name, ...located.roots],
    cwd,
    // PYTHONOPTIMIZE would remove every `assert` from a check.
    env: { ...activation(resolve(cwd, program)), PYTHONOPTIMIZE: "", ...module.env },
  };
  const launch = (): ReturnType<typeof launchProcess> => {
    const link = launchProcess(command);
    link.input.write(`${JSON.stringify(SOURCES)}\n`);
    return link;
  };
  const pool = sharedPool(scope, [module.sharedBy, command], () => new WorkerPool(launch, module.startTimeoutMs));
  const hint = `It was imported by ${interpreter.join(" ")}; set python to choose another interpreter.`;
  const ready = requireReady(pool, { ...module, label, hint }).catch((error: unknown) => {
    if (!(error instanceof ProofmarkError) || error.code !== "spawn_failed") throw error;
    const advice = { at: module.at, hint: "Install Python, or set python to an interpreter." };
    throw new ProofmarkError(module.code, `${label} needs Python, and ${quote(program)} did not start`, advice);
  });
  return { pool, hash, ready };
}

/** The active virtual environment's interpreter, else that of the nearest one in the repository, else the PATH's. */
function findInterpreter(start: string): string {
  const environments = process.env.VIRTUAL_ENV ? [process.env.VIRTUAL_ENV] : [];
  for (let folder = start; ; folder = dirname(folder)) {
    environments.push(join(folder, ".venv"), join(folder, "venv"));
    if (folder === dirname(folder) || existsSync(join(folder, ".git"))) break;
  }
  return environments.map((folder) => resolve(folder, "bin/python")).find(isFile) ?? "python3";
}

/** What activating the interpreter's virtual environment would set, so that an agent finds the programs in it. */
function activation(interpreter: string): Record<string, string> {
  const programs = dirname(interpreter);
  if (!isFile(interpreter) || !isFile(join(programs, "../pyvenv.cfg"))) return {};
  return { VIRTUAL_ENV: dirname(programs), PATH: `${programs}${delimiter}${process.env.PATH ?? ""}` };
}
