// Writes this gate's comment on the pull request. A failure here is a warning, and never changes the gate's result.
import { setTimeout as sleep } from "node:timers/promises";
import { renderComment } from "./comment-text.js";
import { annotate, isSaved, load, messageOf, readEvent, variable } from "./runner.js";

const PAGE_SIZE = 100;
const ATTEMPTS = 3;

/** @typedef {{ id: number, body?: string, user: { login: string } | null }} Comment */

class Refusal extends Error {}

const folder = variable("ACTION_FOLDER");
const hasEnded = process.argv[2] === "ended";
const gate = load(folder, "gate");
const pull = readEvent().pull_request;
const issues = `${variable("GITHUB_API_URL")}/repos/${variable("GITHUB_REPOSITORY")}/issues`;
const [run, attempt] = [Number(variable("GITHUB_RUN_NUMBER")), Number(variable("GITHUB_RUN_ATTEMPT"))];

const body = renderComment({
  marker: `<!-- proofmark ${gate.id} run ${run}.${attempt} -->`,
  title: gate.title,
  commit: pull?.head.sha ?? "",
  runUrl: `${variable("GITHUB_SERVER_URL")}/${variable("GITHUB_REPOSITORY")}/actions/runs/${variable("GITHUB_RUN_ID")}`,
  outcome: hasEnded ? finalOutcome() : undefined,
});

// Each attempt lists the comments anew, since a request that seemed to fail may have been carried out.
for (let count = 1; ; count++) {
  try {
    await writeComment();
    break;
  } catch (error) {
    if (error instanceof Refusal || count === ATTEMPTS) {
      if (hasEnded) annotate("warning", `The comment was not written, and may be out of date. ${messageOf(error)}`);
      break;
    }
    await sleep(count * 1000);
  }
}

function finalOutcome() {
  if (isSaved(folder, "outcome")) return load(folder, "outcome");
  return { classification: "harness_error", problem: "The job was stopped before the gate gave a verdict." };
}

async function writeComment() {
  const own = await ownComments();
  if (own.some((comment) => comment.run > run || (comment.run === run && comment.attempt > attempt))) {
    console.log("A newer run has written the comment, so this one leaves it alone.");
    return;
  }
  const [first, ...doubles] = own;
  if (first) await request("PATCH", `${issues}/comments/${first.id}`, { body });
  else await request("POST", `${issues}/${pull?.number}/comments`, { body });
  // Two runs that start together may each add a comment.
  for (const { id } of doubles) await request("DELETE", `${issues}/comments/${id}`);
}

/** Anyone can write our marker, so a comment is ours only if the token's owner wrote it. */
async function ownComments() {
  // The REST API does not tell a workflow's or an app's token who it is.
  const reply = await request("POST", variable("GITHUB_GRAPHQL_URL"), { query: "{ viewer { login } }" });
  const login = /** @type {{ data?: { viewer?: { login: string } } }} */ (reply).data?.viewer?.login;
  if (!login) throw new Error("GitHub did not say whose token this is.");
  const marker = new RegExp(`^<!-- proofmark ${gate.id} run (\\d+)\\.(\\d+) -->`);
  const own = [];
  for (let page = 1; ; page++) {
    const url = `${issues}/${pull?.number}/comments?per_page=${PAGE_SIZE}&page=${page}`;
    const comments = /** @type {Comment[]} */ (await request("GET", url));
    for (const { id, body = "", user } of comments) {
      const found = user?.login === login && marker.exec(body);
      if (found) own.push({ id, run: Number(found[1]), attempt: Number(found[2]) });
    }
    if (comments.length < PAGE_SIZE) return own;
  }
}

/** @type {(method: string, url: string, json?: object) => Promise<unknown>} */
async function request(method, url, json) {
  const response = await fetch(url, {
    method,
    headers: {
      accept: "application/vnd.github+json",
      authorization: `Bearer ${variable("ACTION_TOKEN")}`,
      "content-type": "application/json",
      "user-agent": "proofmark",
    },
    body: json && JSON.stringify(json),
    signal: AbortSignal.timeout(30_000),
  });
  const text = await response.text();
  if (response.ok) return text && JSON.parse(text);
  const message = `GitHub answered ${response.status}: ${text.slice(0, 200)}`;
  if (response.status !== 401 && response.status !== 403) throw new Error(message);
  throw new Refusal(`${message} The job needs "pull-requests: write", which a fork's pull request does not get.`);
}
