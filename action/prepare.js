// Checks the inputs, fetches the baseline's branch, and plans the gate.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, statSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { annotate, messageOf, readEvent, save, setOutputs, variable } from "./runner.js";

/** The action gives these flags itself. */
const OWN_FLAG = /^--(out|markdown|resume|baseline-ref)(=|$)/;

/** Other events, such as `issue_comment`, may run a stranger's code and write the cache that every branch reads. */
const EVENTS_THAT_SAVE = ["pull_request", "merge_group", "push", "schedule", "workflow_dispatch"];

const event = readEvent();
const eventName = variable("GITHUB_EVENT_NAME");
const directory = resolve(variable("GITHUB_WORKSPACE"), variable("ACTION_WORKING_DIRECTORY"));

// The comment is settled first, so that a bad input also replaces the last verdict.
const gate = identifyGate();
const folder = join(variable("RUNNER_TEMP"), `proofmark-${gate.id}`);
mkdirSync(folder);
save(folder, "gate", gate);
setOutputs({ folder, comment: eventName === "pull_request" && variable("ACTION_COMMENT").toLowerCase() !== "false" });
try {
  planGate();
} catch (error) {
  save(folder, "outcome", { classification: "config_error", problem: messageOf(error) });
  annotate("error", messageOf(error));
  process.exitCode = 2;
}

/** `args` are no part of the id, since they may hold the commit, and each push would then add a comment. */
function identifyGate() {
  const matrix = Object.values(JSON.parse(variable("ACTION_MATRIX") || "null") ?? {});
  const [workflow] = variable("GITHUB_WORKFLOW_REF").split("@");
  const facts = ["GITHUB_JOB", "ACTION_NAME", "ACTION_WORKING_DIRECTORY", "ACTION_PATHS"].map(variable);
  const hash = createHash("sha256").update(JSON.stringify([workflow, matrix, facts]));
  const prefix = hash.digest("hex").slice(0, 16);
  // A job may use the action twice, with only other `args`.
  let use = 1;
  while (existsSync(join(variable("RUNNER_TEMP"), `proofmark-${prefix}-${use}`))) use++;
  // The objects in a matrix may hold settings that do not belong in a comment.
  const values = matrix.filter((value) => typeof value !== "object");
  const place = [variable("ACTION_WORKING_DIRECTORY"), variable("ACTION_PATHS")].filter((path) => path !== ".");
  const title = [variable("ACTION_NAME") || variable("GITHUB_JOB"), ...values, ...place].filter((part) => part !== "");
  return { id: `${prefix}-${use}`, title: title.join(", ") };
}

function planGate() {
  if (eventName === "pull_request_target") {
    throw new Error(
      "Use the event pull_request. With pull_request_target, the gate would either test the target branch in place of " +
        "the pull request, or give your keys to a fork's code.",
    );
  }
  if (!statSync(directory, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Error(`The working-directory ${variable("ACTION_WORKING_DIRECTORY")} is not a folder.`);
  }
  const [args, paths, command] = [words("args"), words("paths"), words("command")];
  const ownFlag = args.find((word) => OWN_FLAG.test(word));
  if (ownFlag) throw new Error(`The action sets ${ownFlag.split("=")[0]} itself, so remove it from args.`);
  yesOrNo("comment");
  const usesCache = yesOrNo("cache");
  const [retries, retryWaitSeconds] = [wholeNumber("retries", 10), wholeNumber("retry-wait", 3600)];
  requireUntrackedCache();

  const installed = findInstalled();
  const baselineRef = fetchBaseline();
  const cache = join(directory, ".proofmark", "cache");
  const pull = event.pull_request;
  const isFork = pull !== undefined && pull.head.repo?.full_name !== pull.base.repo?.full_name;
  save(folder, "plan", {
    directory,
    command: command.length > 0 ? command : installed.command,
    searchPath: [...installed.folders, variable("PATH")].join(delimiter),
    args: [...(baselineRef ? ["--baseline-ref", baselineRef] : []), ...args, "--", ...paths],
    retries,
    retryWaitSeconds,
    cacheToSave: usesCache && !isFork && EVENTS_THAT_SAVE.includes(eventName) ? cache : undefined,
  });
  if (usesCache) setOutputs({ "cache-path": cache, "cache-prefix": `proofmark-judges-${gate.id}-` });
}

/** @param {string} name */
function input(name) {
  return variable(`ACTION_${name.toUpperCase().replaceAll("-", "_")}`);
}

/** Splits an input at the spaces that are not in quotes. Nothing is expanded. @param {string} name */
function words(name) {
  const word = /(?:"[^"]*"|'[^']*'|[^\s"'])+/g;
  if (input(name).replace(word, "").trim()) throw new Error(`The input ${name} has a quote that is not closed.`);
  return (input(name).match(word) ?? []).map((text) => text.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}

/** @param {string} name */
function yesOrNo(name) {
  if (!/^(true|false)$/i.test(input(name))) throw new Error(`The input ${name} must be true or false.`);
  return input(name).toLowerCase() === "true";
}

/** @param {string} name @param {number} max */
function wholeNumber(name, max) {
  if (/^\d+$/.test(input(name)) && Number(input(name)) <= max) return Number(input(name));
  throw new Error(`The input ${name} must be a whole number from 0 to ${max}.`);
}

/** @param {string[]} args */
function git(...args) {
  const env = { ...process.env, GIT_TERMINAL_PROMPT: "0" };
  return spawnSync("git", args, { cwd: directory, env, encoding: "utf8", timeout: 300_000 });
}

/** A committed cache, or a link in its place, could hold verdicts that no judge gave, in a file that no reviewer reads. */
function requireUntrackedCache() {
  const tracked = (git("ls-files", "-z", "--", ".proofmark").stdout ?? "").split("\0");
  if (tracked.some((path) => /^\.proofmark(\/cache(\/.*)?)?$/s.test(path))) {
    throw new Error("Git tracks .proofmark/cache, so its verdicts cannot be trusted. Remove it from the repository.");
  }
}

/** The project's own copy of the command. A monorepo may keep it in a folder above. Nothing is ever downloaded. */
function findInstalled() {
  const above = [directory];
  for (let at = directory; at !== resolve(variable("GITHUB_WORKSPACE")) && at !== dirname(at); at = dirname(at)) {
    above.push(dirname(at));
  }
  /** @param {string[]} names */
  const find = (...names) => above.flatMap((at) => names.map((name) => join(at, name))).filter(existsSync);
  const [nearest] = find("node_modules/.bin/proofmark", ".venv/bin/proofmark", "venv/bin/proofmark");
  if (!nearest)
    return {
      command: find(".pnp.cjs")[0] ? ["yarn", "run", "--binaries-only", "proofmark"] : ["proofmark"],
      folders: [],
    };
  if (!nearest.endsWith(join(".bin", "proofmark"))) return { command: [nearest], folders: [dirname(nearest)] };
  // A project on Bun expects its code to run on Bun. Given the bare name, Bun would prefer a script of that name.
  const command = find("bun.lock", "bun.lockb")[0] ? ["bun", "run", nearest] : [nearest];
  return { command, folders: find("node_modules/.bin") };
}

/** Fetches what baselines are read from, which a shallow clone lacks and a kept one has stale. Returns its ref. */
function fetchBaseline() {
  const source = baselineSource();
  if (!source) return undefined;
  const isShallow = git("rev-parse", "--is-shallow-repository").stdout?.trim() === "true";
  const fetched = git("fetch", "--no-tags", ...(isShallow ? ["--depth=1"] : []), "origin", source.refspec);
  // Only a suite with a regression gate needs the ref, and such a suite fails without it.
  if (fetched.status !== 0) {
    const reason = fetched.stderr?.trim() || messageOf(fetched.error);
    annotate("notice", `${source.ref} was not fetched, so a regression gate needs the checkout to have it. ${reason}`);
  }
  return source.ref;
}

/** A change that has not been merged must not be compared with a baseline that it could have rewritten. */
function baselineSource() {
  /** @param {string} name */
  const branch = (name) => ({ ref: `origin/${name}`, refspec: `+refs/heads/${name}:refs/remotes/origin/${name}` });
  const named = input("baseline");
  if (named === "none") return undefined;
  if (/[\s:*^~]/.test(named)) throw new Error("The input baseline must be the name of a branch, or none.");
  if (named) return branch(named.replace(/^(origin|refs\/heads)\//, ""));
  if (event.pull_request) return branch(event.pull_request.base.ref);
  if (event.merge_group) return { ref: event.merge_group.base_sha, refspec: event.merge_group.base_sha };
  const main = event.repository?.default_branch;
  const ref = variable("GITHUB_REF");
  const isMerged = ref === `refs/heads/${main}` || ref.startsWith("refs/tags/");
  // An event such as `issue_comment` has the default branch as its ref, whichever commit the job then checks out.
  const isCheckedOut = git("rev-parse", "HEAD").stdout?.trim() === variable("GITHUB_SHA");
  return main && !(isMerged && isCheckedOut) ? branch(main) : undefined;
}
