// What the steps share. They import only Node.js, since a runner neither installs nor builds an action, and since the
// comment must be written even when Proofmark cannot start.
import { randomUUID } from "node:crypto";
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/**
 * What one step leaves for the next, in a folder that belongs to this use of the action.
 * @typedef {object} State
 * @property {{ id: string, title: string }} gate The id stays the same from one run of the workflow to the next.
 * @property {Plan} plan
 * @property {Outcome} outcome
 *
 * @typedef {object} Plan
 * @property {string} directory
 * @property {string[]} command
 * @property {string} searchPath
 * @property {string[]} args
 * @property {number} retries
 * @property {number} retryWaitSeconds
 * @property {string} [cacheToSave]
 *
 * @typedef {{ classification: string, report?: string, problem?: string }} Outcome
 *
 * @typedef {object} Event The parts of the event's payload that we read.
 * @property {{ default_branch?: string }} [repository]
 * @property {{ base_sha: string }} [merge_group]
 * @property {{ number: number, base: Branch, head: Branch }} [pull_request]
 *
 * @typedef {{ ref: string, sha: string, repo: { full_name: string } | null }} Branch
 */

/** @param {string} name */
export const variable = (name) => process.env[name]?.trim() ?? "";

/** @returns {Event} */
export const readEvent = () => JSON.parse(readFileSync(variable("GITHUB_EVENT_PATH"), "utf8"));

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @type {<Name extends keyof State>(folder: string, name: Name, value: State[Name]) => void} */
export const save = (folder, name, value) => writeFileSync(join(folder, `${name}.json`), JSON.stringify(value));

/** @type {<Name extends keyof State>(folder: string, name: Name) => State[Name]} */
export const load = (folder, name) => JSON.parse(readFileSync(join(folder, `${name}.json`), "utf8"));

/** @type {(folder: string, name: keyof State) => boolean} */
export const isSaved = (folder, name) => existsSync(join(folder, `${name}.json`));

/** @param {Record<string, string | boolean>} outputs */
export function setOutputs(outputs) {
  for (const [name, value] of Object.entries(outputs)) {
    const end = randomUUID();
    appendFileSync(variable("GITHUB_OUTPUT"), `${name}<<${end}\n${value}\n${end}\n`);
  }
}

/** @param {"notice" | "warning" | "error"} level @param {string} message */
export function annotate(level, message) {
  console.log(`::${level} title=Proofmark::${message.replace(/[%\r\n]/g, encodeURIComponent)}`);
}
