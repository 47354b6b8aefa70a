// Publishes a prompt only if the service passes it: node publish.ts DRAFT VERSION
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const [draft, version] = process.argv.slice(2);
const { PROOFMARK_SERVER: server, PROOFMARK_TOKEN: token } = process.env;
if (!draft || !version || !/^\w+$/.test(version) || !server || !token) {
  console.error("Usage: PROOFMARK_SERVER=… PROOFMARK_TOKEN=… node publish.ts DRAFT VERSION");
  process.exit(2);
}

// Read once, so that what is published is what was gated.
const template = readFileSync(draft, "utf8").trimEnd();

// If the service cannot be reached this throws, and nothing is published either.
const response = await fetch(`${server}/v1/evaluations/capitals/gate`, {
  method: "POST",
  headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
  body: JSON.stringify({ draft: { template }, subject_version: version, timeout_ms: 240_000 }),
});
const run = await response.json();

if (response.status !== 200 || run.verdict !== "pass") {
  console.error(`Not published (${response.status} ${run.classification ?? run.code}).`);
  for (const { message } of run.reasons ?? [{ message: run.detail }]) console.error(`  ${message}`);
  process.exit(1);
}

writeFileSync(join(import.meta.dirname, "published", `${version}.txt`), `${template}\n`, { flag: "wx" });
console.log(`Published ${version}, on the strength of run ${run.id}.`);
