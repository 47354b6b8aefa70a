import type { Provenance } from "../core/model/run.ts";
import { hashOf } from "../core/util/hash.ts";
import type { Evaluation } from "../engine/evaluation.ts";
import type { Plan } from "../engine/plan/plan.ts";
import { readEnvironment } from "../gateway/environment.ts";
import { findRoute } from "../gateway/routes.ts";
import { DEFAULT_OUT } from "../storage/folder/folder.ts";
import { ENV_REFERENCE } from "../subjects/resolve/secrets.ts";
import { settingsOf } from "./subject-settings.ts";
import { CACHE_DIR, type Resolved, type SuiteOptions } from "./suite-options.ts";
import { workspaceOf } from "./workspace.ts";

/** What a resume, a later `--failed` and `report` need to know about a run, besides what the engine records. */
export function circumstancesOf(
  plan: Plan,
  { resumed, baselineRef, history }: Resolved,
  options: SuiteOptions,
): Partial<Provenance> {
  const { evaluation, entrants, recorded } = plan;
  const workspace = workspaceOf(evaluation, [options.out ?? DEFAULT_OUT, CACHE_DIR, ...(options.reports ?? [])]);
  workspace.outputs = [
    ...new Set([
      ...workspace.outputs,
      ...(resumed?.record.provenance.workspace?.outputs ?? []),
      ...(options.written ?? []),
    ]),
  ];
  const origin = recorded ? undefined : plan.options.rescore?.record;
  const models = Object.entries(evaluation.scope.config.models);
  const subjects = entrants.flatMap(({ name, subject }) => (subject ? [[name, subject.hash]] : []));
  return {
    gitCommit: origin ? origin.provenance.gitCommit : workspace.commit,
    workspace,
    addressesHash: hashOf(addressesOf(evaluation)),
    paramsHash: hashOf(Object.fromEntries(models.map(([model, { params }]) => [model, params]))),
    subjectHashes: origin ? origin.provenance.subjectHashes : Object.fromEntries(subjects),
    subjectSettings: origin ? origin.provenance.subjectSettings : recorded ? undefined : settingsOf(evaluation),
    answeredAt: origin && (origin.provenance.answeredAt ?? origin.startedAt),
    batch: resumed?.record.provenance.batch ?? options.batch,
    baselineRef,
    failedIn: history?.map(({ id }) => id),
  };
}

/** Where calls go once the environment is filled in. A key or a password can be renewed, so none is part of it. */
function addressesOf({ subject, scope: { config } }: Evaluation): unknown {
  const env = readEnvironment(config.files.directory);
  const addressOf = (text = ""): string | undefined => {
    const url = URL.parse(text);
    return url ? url.origin + url.pathname : undefined;
  };
  const gatewayOf = (model: string): string | undefined => {
    try {
      return addressOf(findRoute(model, config.gateways, env)?.baseUrl);
    } catch {
      // A suite that calls no model is not held to a valid URL.
      return undefined;
    }
  };
  const byPrefix = Object.entries(config.gateways)
    .filter(([prefix]) => prefix !== "default")
    .map(([prefix, { keep_prefix }]) => [prefix, [gatewayOf(prefix), keep_prefix === true]]);
  const subjects = [subject, ...Object.values(config.subjects)]
    .flatMap((spec) => Object(spec).url ?? [])
    .map((url) => addressOf(String(url).replace(ENV_REFERENCE, (_, name: string) => env[name]?.trim() ?? "")));
  return [gatewayOf(""), Object.fromEntries(byPrefix), subjects];
}
