import type { DetectResult } from "package-manager-detector";
import { IS_EXECUTABLE } from "../core/package.ts";

/** Only the npm package brings the schema's file. */
const SCHEMA_LINE = IS_EXECUTABLE
  ? ""
  : "# yaml-language-server: $schema=../node_modules/proofmark/schema/definition.json\n";

export const RECORDED_STARTER = `${SCHEMA_LINE}kind: evaluation
metadata: { name: starter }
spec:
  # "system" scores the outputs recorded in the rows, so it needs no key.
  # To call a model instead, set OPENAI_API_KEY (and OPENAI_BASE_URL) and write:
  #   subject: { kind: model, ref: your-model }
  subject: { kind: system }
  dataset:
    kind: fixed
    rows:
      - id: returns
        input: How long do I have to return an item?
        expected: 30 days
        output: You can send it back within 30 days of delivery.
      - id: shipping
        input: What does shipping cost?
        expected: free
        output: Shipping is free on every order.
  evaluators:
    - { name: correct, kind: contains } # looks for the row's expected
    - { name: short, kind: answer_length, params: { max: 200 } }
    - { name: private, kind: pii, fail_hard: true }
  # Without a threshold, every case must pass.
  thresholds: { overall_score: 0.9 }
`;

export function botStarter(url: string): string {
  return `${SCHEMA_LINE}kind: evaluation
metadata: { name: starter }
spec:
  subject:
    kind: bot
    url: ${JSON.stringify(url)}
    # headers: { Authorization: "Bearer \${BOT_TOKEN}" }
    request: { message: "{{ input }}" } # the JSON body that your bot takes
    response: { text: $.reply } # where its answer is
  dataset:
    kind: fixed
    rows:
      - { id: greeting, input: "Hello, what can you help me with?" }
      - { id: returns, input: How long do I have to return an item? }
  evaluators:
    - { name: answers, kind: answer_length, params: { min: 1, max: 2000 } }
    - { name: private, kind: secrets, fail_hard: true }
`;
}

interface PackageManager {
  /** The workflow's steps that install the runtime and the project's packages. */
  setUp: string[];
  /** Runs the project's own copy of the command, and never fetches one. */
  command: string;
}

const SET_UP_NODE = "uses: actions/setup-node@v4\n        with: { node-version: 24 }";
const YARN_BERRY = "run: corepack enable && yarn install --immutable";

/** Only the user knows where the executable is kept, so the step fails until they have filled it in. */
export const STANDALONE: PackageManager = {
  setUp: ["run: proofmark --version # replace this with the step that puts proofmark on the PATH"],
  command: "proofmark",
};

/** The package manager of a project, as `package-manager-detector` reports it. */
export function packageManagerFor({ agent, version }: Pick<DetectResult, "agent" | "version">): PackageManager {
  if (agent === "bun") {
    return {
      setUp: ["uses: oven-sh/setup-bun@v2", "run: bun install --frozen-lockfile"],
      command: "bun run proofmark",
    };
  }
  if (agent.startsWith("pnpm")) {
    // The action reads the version from package.json, and refuses to be given a second one.
    const setUpPnpm = `uses: pnpm/action-setup@v4${version ? "" : "\n        with: { version: latest }"}`;
    return { setUp: [setUpPnpm, SET_UP_NODE, "run: pnpm install --frozen-lockfile"], command: "pnpm exec proofmark" };
  }
  if (agent.startsWith("yarn")) {
    const install = agent === "yarn" ? "run: yarn install --frozen-lockfile" : YARN_BERRY;
    return { setUp: [SET_UP_NODE, install], command: "yarn run proofmark" };
  }
  return { setUp: [SET_UP_NODE, "run: npm ci"], command: "npx --no proofmark" };
}

export function workflowFor({ setUp, command }: PackageManager): string {
  return `# For GitHub Actions, move this file to .github/workflows/proofmark.yml.
name: proofmark
on: pull_request
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: { fetch-depth: 0 } # a regression gate reads its baseline from the base branch
${setUp.map((step) => `      - ${step}`).join("\n")}
      - name: Gate
        env:
          OPENAI_API_KEY: \${{ secrets.OPENAI_API_KEY }}
        # Exit code 3 is an outage, and the only one worth a retry.
        run: |
          gate() { ${command} run evals --timeout 10m --baseline-ref "origin/$GITHUB_BASE_REF" "$@"; }
          gate || { code=$?; [ "$code" = 3 ] || exit "$code"; gate --resume; }
`;
}
