import type { Child, PropsWithChildren } from "hono/jsx";
import { type Classification, isUnfinished, type Reason, type RunRecord } from "../../core/model/run.ts";
import { explain, type RemedyWording } from "../../core/remedy.ts";
import { headlineOf } from "../../reports/sentences.ts";
import { Bullets, Collapsible } from "./layout.tsx";
import { countOf, visible } from "./text.tsx";

export type Tone = "good" | "bad" | "warn" | "quiet";

export interface StatusLabel {
  tone: Tone;
  label: string;
}

/** Each tone has a sign of its own, so that nothing is told by colour alone. */
export const TONE_SIGNS: Record<Tone, string> = { good: "✓", bad: "✕", warn: "!", quiet: "–" };

export const RESULT_TONES = { failed: "bad", errored: "warn", passed: "good" } satisfies Record<string, Tone>;

export const VERDICT_LABELS: Record<Classification, StatusLabel> = {
  pass: { tone: "good", label: "Pass" },
  // This covers a missed threshold too, where there is nothing to have regressed from.
  regression: { tone: "bad", label: "Fail" },
  config_error: { tone: "warn", label: "Config error" },
  harness_error: { tone: "warn", label: "Harness error" },
  inconclusive: { tone: "warn", label: "Inconclusive" },
};

/** More reasons than this would push the gates off the screen. */
const REASONS_SHOWN = 6;

export function Badge({ tone, label }: StatusLabel) {
  return (
    <span class={`badge ${tone}`}>
      <span aria-hidden="true">{TONE_SIGNS[tone]}</span> {label}
    </span>
  );
}

export function VerdictBadge({ classification }: { classification: Classification }) {
  return <Badge {...VERDICT_LABELS[classification]} />;
}

export function RunBadge({ run }: { run: RunRecord }) {
  return isUnfinished(run) ? (
    <Badge tone="quiet" label="Unfinished" />
  ) : (
    <VerdictBadge classification={run.classification} />
  );
}

export function Banner({ tone, headline, children }: PropsWithChildren<{ tone: Tone; headline: Child }>) {
  return (
    <section class={`banner ${tone}`}>
      <span class="banner-sign" aria-hidden="true">
        {TONE_SIGNS[tone]}
      </span>
      <div>
        <h2>{headline}</h2>
        {children}
      </div>
    </section>
  );
}

interface VerdictBannerProps {
  classification: Classification;
  /** What the verdict means, in a few words. */
  meaning: string;
  reasons: Reason[];
  wording: RemedyWording;
}

export function VerdictBanner({ classification, meaning, reasons, wording }: VerdictBannerProps) {
  const { tone, label } = VERDICT_LABELS[classification];
  const headline = (
    <>
      {tone === "warn" ? `Fail · ${label}` : label}
      <span>: {meaning}</span>
    </>
  );
  const items = reasons.map((reason) => <ReasonText reason={reason} wording={wording} />);
  const [shown, collapsed] = [items.slice(0, REASONS_SHOWN), items.slice(REASONS_SHOWN)];
  return (
    <Banner tone={tone} headline={headline}>
      {shown.length > 0 && <Bullets items={shown} />}
      {collapsed.length > 0 && (
        <Collapsible summary={countOf(collapsed.length, "more reason")}>
          <Bullets items={collapsed} />
        </Collapsible>
      )}
    </Banner>
  );
}

function ReasonText({ reason, wording }: { reason: Reason; wording: RemedyWording }) {
  const { candidate, code } = reason;
  return (
    <>
      {candidate !== undefined && (
        <>
          <strong>{visible(candidate)}</strong>:{" "}
        </>
      )}
      {visible(explain(reason, wording))} <code class="quiet">{code}</code>
    </>
  );
}

export function RunBanner({ run, wording }: { run: RunRecord; wording: RemedyWording }) {
  if (isUnfinished(run)) {
    return (
      <Banner tone="quiet" headline="Unfinished: no verdict yet">
        <p>The run is still going, or was stopped. The cases below are those finished so far.</p>
      </Banner>
    );
  }
  // With only one candidate, a reason need not name it.
  const reasons =
    run.candidates.length > 1 ? run.reasons : run.reasons.map((reason) => ({ ...reason, candidate: undefined }));
  return (
    <VerdictBanner classification={run.classification} meaning={headlineOf(run)} reasons={reasons} wording={wording} />
  );
}
