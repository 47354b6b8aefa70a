// Commit 0ab780d wrote state.json from the first night: proofmark drift replay bot.yaml night.jsonl --state state.json
import { definition, jsonl } from "../../support/project.ts";
import { answers, timed, watching } from "../support.ts";

export const DEFINITION = definition(watching("bot", { monitor: { sample_rate: 0.5, baseline_samples: 200 } }), "bot");

/** Good answers, then bad ones until the first night ends, then good ones again. */
const rows = timed([...answers(600, 0.95), ...answers(400, 0.3), ...answers(1200, 0.95)]).map((row, index) => ({
  ...row,
  id: `request-${index}`,
}));

export const FIRST_NIGHT = jsonl(rows.slice(0, 1000));
export const SECOND_NIGHT = jsonl(rows.slice(1000));
