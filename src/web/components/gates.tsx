import type { GateRecord, RunRecord } from "../../core/model/run.ts";
import type { Score } from "../../core/model/score.ts";
import { formatNumber } from "../../core/util/text.ts";
import { formatBounds } from "../../reports/format.ts";
import { Gauge, gaugeScale } from "./charts/gauge.tsx";
import { Card } from "./layout.tsx";
import { ScoreValue } from "./scores.tsx";
import { Badge, type StatusLabel } from "./status.tsx";
import { Lettered } from "./text.tsx";

const OUTCOME_LABELS: Record<GateRecord["outcome"], StatusLabel> = {
  missed: { tone: "bad", label: "Missed" },
  set_aside: { tone: "warn", label: "Set aside" },
  met: { tone: "good", label: "Met" },
};

/** How one candidate did at one gate. */
interface GateResult {
  gate: GateRecord;
  score?: Score;
  candidateName: string;
  candidateIndex: number;
}

/** Each gate with every candidate's value against it. The gates that were not met come first. */
export function GatesCard({ record: { candidates } }: { record: RunRecord }) {
  const results = candidates.flatMap(({ name: candidateName, gates, scores }, candidateIndex) =>
    gates.map(
      (gate): GateResult => ({
        gate,
        candidateName,
        candidateIndex,
        score: scores.find(({ name }) => name === gate.name),
      }),
    ),
  );
  if (results.length === 0) return null;
  const allMet = (group: GateResult[]): number => Number(group.every(({ gate }) => gate.outcome === "met"));
  const groups = [...Map.groupBy(results, ({ gate }) => gate.name).values()].sort((a, b) => allMet(a) - allMet(b));
  return (
    <Card title="Gates" aside="value, 95% interval and threshold">
      {groups.map((group) => (
        <Gate results={group} showNames={candidates.length > 1} />
      ))}
    </Card>
  );
}

function Gate({ results, showNames }: { results: GateResult[]; showNames: boolean }) {
  const gate = results[0]?.gate;
  if (!gate) return null;
  const scores = results.flatMap(({ score }) => score ?? []);
  // A regression gate's value is a change from the baseline, and its bound is the drop that it tolerates.
  const { paired, maxDrop } = scores[0]?.details ?? {};
  const isChange = paired !== undefined;
  const bounds = isChange ? { min: -Number(maxDrop ?? 0) } : gate;
  const dropRule = maxDrop === undefined ? "no real drop" : `no drop over ${formatNumber(Number(maxDrop))}`;
  const scale = gaugeScale(scores, bounds, isChange);
  return (
    <div class="gate">
      <h3>
        <code>{gate.name}</code>{" "}
        <span class="quiet">{isChange ? dropRule : formatBounds(gate, scores[0]?.source)}</span>
      </h3>
      <div>
        {results.map(({ gate: { outcome }, score, candidateName, candidateIndex }) => (
          <div class="gate-result">
            {showNames && (
              <span class="gate-candidate">
                <Lettered index={candidateIndex}>{candidateName}</Lettered>
              </span>
            )}
            <span class="gate-gauge">
              {score && <Gauge score={score} bounds={bounds} scale={scale} tone={OUTCOME_LABELS[outcome].tone} />}
            </span>
            <span class="value">
              <ScoreValue score={score} />
            </span>
            <span class="outcome">
              <Badge {...OUTCOME_LABELS[outcome]} />
            </span>
          </div>
        ))}
      </div>
    </div>
  );
}
