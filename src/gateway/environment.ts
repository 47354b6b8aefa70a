import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { IS_EXECUTABLE } from "../core/package.ts";

export type Environment = Record<string, string | undefined>;

/** The process's variables, then those of `./.env`, then those of the `.env` beside proofmark.yaml. The first wins. */
export function readEnvironment(configFolder = "."): Environment {
  return { ...readDotEnv(join(configFolder, ".env")), ...readDotEnv(".env"), ...process.env };
}

/**
 * Adds the working folder's `.env` files to `process.env`, where a user's agent and its commands look for their keys.
 * Bun does so by itself when it starts, and this follows its rules so that a project runs alike on Node.js.
 */
export function loadDotEnvFiles(): void {
  const mode = ["production", "test"].find((name) => name === process.env.NODE_ENV) ?? "development";
  const files = [".env", `.env.${mode}`, ...(mode === "test" ? [] : [".env.local"]), `.env.${mode}.local`];
  const variables: Environment = Object.assign({}, ...files.map(readDotEnv));
  const lookUp = (_: string, name: string): string => process.env[name] ?? variables[name] ?? "";
  for (const [name, value = ""] of Object.entries(variables)) {
    // The Bun in the executable has started without its settings, so we and our children must not act on them.
    if (IS_EXECUTABLE && name.startsWith("BUN_")) continue;
    process.env[name] ??= value.replace(/\$\{(\w+)\}/g, lookUp);
  }
}

function readDotEnv(path: string): Environment {
  try {
    const bytes = readFileSync(path);
    // Windows PowerShell writes UTF-16 with a byte-order mark.
    const isUtf16 = bytes[0] === 0xff && bytes[1] === 0xfe;
    return parseEnv(bytes.toString(isUtf16 ? "utf16le" : "utf8").replace(/^\uFEFF/, ""));
  } catch {
    return {};
  }
}
