// A judge's name can be an alias that moves from one model to the next, so a run records which models answered.
import type { CaseResult } from "../../core/model/result.ts";
import type { JudgedBy } from "../../core/model/run.ts";
import { getOrCreate } from "../../core/util/collections.ts";
import { compareText } from "../../core/util/text.ts";

/** Gathers, from a run's results, the models that answered for each judge. */
export class JudgeModels {
  private readonly judges = new Map<string, { models: Set<string>; checks: Set<string> }>();

  add({ judges, scores }: CaseResult): void {
    if (!judges) return;
    for (const [judge, model] of Object.entries(judges)) {
      const { models, checks } = getOrCreate(this.judges, judge, () => ({
        models: new Set<string>(),
        checks: new Set<string>(),
      }));
      models.add(model);
      for (const { source, name, evaluator = name } of scores) if (source === "JUDGE") checks.add(evaluator);
    }
  }

  get judgedBy(): JudgedBy | undefined {
    const sorted = [...this.judges]
      .sort(([a], [b]) => compareText(a, b))
      .map(([judge, { models, checks }]) => [judge, { models: [...models].sort(), checks: [...checks].sort() }]);
    return sorted.length > 0 ? Object.fromEntries(sorted) : undefined;
  }

  /** The judges for which several models answered. */
  get mixed(): [judge: string, models: string[]][] {
    return [...this.judges].flatMap(([judge, { models }]) => (models.size > 1 ? [[judge, [...models].sort()]] : []));
  }
}

/** The judges whose name now leads to a model that it did not lead to before. A judge must be known on both sides. */
export function judgesWithNewModel(
  before: JudgedBy = {},
  now: JudgedBy = {},
): [judge: string, now: JudgedBy[string]][] {
  return Object.entries(now).filter(([judge, { models }]) =>
    models.some((model) => before[judge]?.models.includes(model) === false),
  );
}
