import { isRecord } from "../core/config/validate.ts";
import type { Provenance } from "../core/model/run.ts";
import { valueAt } from "../core/util/collections.ts";
import { hashOf } from "../core/util/hash.ts";
import { ENV_REFERENCE } from "../core/util/secret-names.ts";
import type { Evaluation, Plan } from "../engine/index.ts";
import { readEnvironment } from "../gateway/environment.ts";
import { findRoute, gatewayPrefixOf } from "../gateway/routes.ts";
import { DEFAULT_OUT } from "../storage/folder/folder.ts";
import type { EarlierRuns } from "./earlier-runs.ts";
import { hashSubjectSettings } from "./subject-settings.ts";
import { CACHE_DIR, type SuiteOptions } from "./suite-options.ts";
import { readWorkspace } from "./workspace.ts";

/** What a run records besides the engine's provenance, for a resume, a later `--failed` and `report` to compare. */
export function runProvenance(
  plan: Plan,
  { resumed, baselineRef, retried }: EarlierRuns,
  options: SuiteOptions,
): Partial<Provenance> {
  const { evaluation, candidates, recorded } = plan;
  const workspace = readWorkspace(evaluation, [options.out ?? DEFAULT_OUT, CACHE_DIR, ...(options.reports ?? [])]);
  workspace.outputs = [
    ...new Set([
      ...workspace.outputs,
      ...(resumed?.record.provenance.workspace?.outputs ?? []),
      ...(options.earlierOutputs ?? []),
    ]),
  ];
  // A rescore keeps the facts of the run in which the subject answered.
  const rescored = recorded ? undefined : plan.options.rescore?.record;
  const models = Object.entries(evaluation.scope.config.models);
  const subjects = candidates.flatMap(({ name, subject }) => (subject ? [[name, subject.hash]] : []));
  return {
    gitCommit: rescored ? rescored.provenance.gitCommit : workspace.commit,
    workspace,
    addressesHash: hashOf(callAddresses(evaluation, plan.judgeModel)),
    paramsHash: hashOf(Object.fromEntries(models.map(([model, { params }]) => [model, params]))),
    subjectHashes: rescored ? rescored.provenance.subjectHashes : Object.fromEntries(subjects),
    subjectSettings: rescored
      ? rescored.provenance.subjectSettings
      : recorded
        ? undefined
        : hashSubjectSettings(evaluation),
    answeredAt: rescored && (rescored.provenance.answeredAt ?? rescored.startedAt),
    batch: resumed?.record.provenance.batch ?? options.commandId,
    baselineRef,
    failedIn: retried && "history" in retried ? retried.history.map(({ record }) => record.id) : undefined,
  };
}

/** The URLs that the suite calls, with variables filled in. Keys and passwords are left out, since they can be renewed. */
function callAddresses({ subject, candidates, scope: { config } }: Evaluation, judgeModel?: string): unknown {
  const env = readEnvironment(config.files.directory);
  const addressOf = (text = ""): string | undefined => {
    const url = URL.parse(text);
    return url ? url.origin + url.pathname : undefined;
  };
  const gatewayOf = (model: string): string | undefined => {
    // A scripted gateway, whose replies are not cached, has a new port each time.
    const override = config.gatewayOverride;
    if (override) return override.cache === false ? undefined : addressOf(override.baseUrl);
    try {
      return addressOf(findRoute(model, config.gateways, env)?.baseUrl);
    } catch {
      // A suite that calls no model does not need a valid URL.
      return undefined;
    }
  };
  const byPrefix = Object.entries(config.gateways)
    .filter(([prefix]) => prefix !== "default")
    .map(([prefix, { keep_prefix }]) => [prefix, [gatewayOf(prefix), keep_prefix === true]]);
  const subjects = [subject, ...Object.values(config.subjects)]
    .flatMap((spec) => (isRecord(spec) ? (spec.url ?? []) : []))
    .map((url) => addressOf(String(url).replace(ENV_REFERENCE, (_, name: string) => env[name]?.trim() ?? "")));
  const named = [subject, ...candidates].flatMap((each) => [valueAt(each, "model"), valueAt(each, "ref")]);
  // A provider is found by the start of a model's name, so it is none of the gateways above.
  const providers = [...named, judgeModel]
    .filter((model): model is string => typeof model === "string" && !gatewayPrefixOf(model, config.gateways))
    .flatMap((model) => (gatewayOf(model) === gatewayOf("") ? [] : (gatewayOf(model) ?? [])));
  return [gatewayOf(""), Object.fromEntries(byPrefix), subjects, ...[...new Set(providers)].sort()];
}
