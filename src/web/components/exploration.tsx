import type { Child, PropsWithChildren } from "hono/jsx";
import { isRecord } from "../../core/config/validate.ts";
import { messageOf } from "../../core/errors.ts";
import { asText } from "../../core/model/case.ts";
import type { RemedyWording } from "../../core/remedy.ts";
import type { Exploration } from "../../explore/exploration.ts";
import { isFaultRow, promotedRows } from "../../explore/promote/promote.ts";
import { behaviourRows, costRows, describeFinding, describeSize, VERDICTS } from "../../explore/report.ts";
import { type ExplorationSummary, type FindingSummary, summarize } from "../../explore/summary.ts";
import { headlineOf } from "../../reports/sentences.ts";
import type { ListedExploration } from "../data/source.ts";
import { Conversation } from "./conversation.tsx";
import { Bullets, Card, Collapsible, EmptyState, Fact, Facts, PageHeading, Table, TextTable } from "./layout.tsx";
import { Badge, type Tone, VerdictBadge, VerdictBanner } from "./status.tsx";
import { countOf, formatTime, Link, Prose } from "./text.tsx";

const FINDING_TONES: Record<FindingSummary["state"], Tone> = {
  confirmed: "bad",
  unreviewed: "warn",
  dismissed: "quiet",
};

export function ExplorationTable({ explorations }: { explorations: ListedExploration[] }) {
  return (
    <Table
      header={["intent", "verdict", "confirmed findings", "extent", "started"]}
      rows={explorations.map(explorationRow)}
    />
  );
}

function explorationRow({ id, read }: ListedExploration): Child[] {
  try {
    const exploration = read();
    const summary = summarize(exploration);
    return [
      <Link href={`/explorations/${encodeURIComponent(id)}`} class="wrap">
        {summary.intent}
      </Link>,
      exploration.status === "running" ? (
        <Badge tone="quiet" label="Unfinished" />
      ) : (
        <VerdictBadge classification={summary.classification} />
      ),
      summary.findings.filter(({ state }) => state === "confirmed").length,
      describeSize(summary),
      formatTime(exploration.startedAt),
    ];
  } catch (error) {
    const problem = (
      <Wrapped>
        {id}
        <p class="quiet">{messageOf(error)}</p>
      </Wrapped>
    );
    return [problem, <Badge tone="warn" label="Unreadable" />, "-", "-", "-"];
  }
}

interface ExplorationProps {
  exploration: Exploration;
  /** Tells the reader how to turn the exploration's cases into a Definition. */
  howToPromote: Child;
}

export function ExplorationDetail({
  exploration,
  howToPromote,
  wording,
}: ExplorationProps & { wording: RemedyWording }) {
  const summary = summarize(exploration, wording);
  const { intent, classification, reasons, findings, notCovered } = summary;
  const { id, brief, pinned, startedAt } = exploration;
  return (
    <>
      <PageHeading title={intent} breadcrumbs={[<Link href="/explorations">Explorations</Link>]} />
      <VerdictBanner
        classification={classification}
        meaning={headlineOf(summary, VERDICTS)}
        reasons={reasons}
        wording={wording}
      />
      <Facts>
        <Fact label="Subject">{Object.values(brief.source).join()}</Fact>
        <Fact label="Started">{formatTime(startedAt)}</Fact>
        <Fact label="Extent">{describeSize(summary)}</Fact>
        <Fact label="Explorer">{pinned?.explorer}</Fact>
        <Fact label="Judge">{pinned?.judge}</Fact>
        <Fact label="Exploration">
          <code>{id}</code>
        </Fact>
      </Facts>
      {summary.behaviours.length > 0 && <BehavioursCard summary={summary} />}
      {findings.map((finding) => (
        <FindingCard finding={finding} />
      ))}
      {notCovered.length > 0 && (
        <Card title="Not covered">
          <div class="padded">
            <Bullets items={notCovered} />
          </div>
        </Card>
      )}
      <PromotionCard exploration={exploration} howToPromote={howToPromote} />
      <Card title="Cost">
        <TextTable rows={costRows(summary)} />
      </Card>
    </>
  );
}

function BehavioursCard({ summary }: { summary: ExplorationSummary }) {
  const [header = [], ...textRows] = behaviourRows(summary);
  const rows = summary.behaviours.map(({ failed, gap }, index) => {
    const [rule, check, ...counts] = textRows[index] ?? [];
    const result = failed === 0 && gap ? <Badge tone="warn" label="not covered" /> : <HoldsBadge fails={failed > 0} />;
    return [<Wrapped>{rule}</Wrapped>, result, <Wrapped>{check}</Wrapped>, ...counts];
  });
  return (
    <Card title="Behaviours" aside="a model wrote the rules and cases">
      <Table header={header.toSpliced(1, 0, "result")} rows={rows} />
    </Card>
  );
}

function FindingCard({ finding }: { finding: FindingSummary }) {
  const { rule, state, turns, transcript, objection, review } = finding;
  // A transcript of one question and answer does not hold the question.
  const messages = transcript.messages ?? turns.map((content, turn) => ({ role: "user" as const, content, turn }));
  return (
    <Card title={rule} aside={<Badge tone={FINDING_TONES[state]} label={state} />}>
      <div class="padded">
        <div class="exchange">
          <div>
            <h3>Smallest example</h3>
            <Conversation transcript={{ ...transcript, messages }} />
          </div>
          <div>
            <h3>Why it failed</h3>
            <div class="why">
              <Prose text={objection} />
            </div>
            <small>{describeFinding(finding)}</small>
            {review !== undefined && (
              <Collapsible summary="The explorer's opinion" open={state === "dismissed"}>
                <Prose text={review} />
              </Collapsible>
            )}
          </div>
        </div>
      </div>
    </Card>
  );
}

function PromotionCard({ exploration, howToPromote }: ExplorationProps) {
  const rows = promotedRows(exploration).map(({ id, tags, input, turns }) => {
    const userMessages = Array.isArray(turns) ? turns.map((turn) => (isRecord(turn) ? turn.input : turn)) : [input];
    return [
      <Wrapped>
        {userMessages.map((text) => (
          <Prose text={asText(text)} />
        ))}
      </Wrapped>,
      <HoldsBadge fails={isFaultRow({ id })} />,
      <Wrapped>{tags.slice(1).join(", ")}</Wrapped>,
      <code>{id}</code>,
    ];
  });
  return (
    <Card title="What would be promoted" aside={countOf(rows.length, "case")}>
      {rows.length > 0 ? (
        <>
          <Table header={["the user says", "today", "behaviours", "id"]} rows={rows} />
          <footer>
            <p>{howToPromote}</p>
          </footer>
        </>
      ) : (
        <EmptyState title="Nothing to promote yet">
          It takes a confirmed finding, or a case that passes steadily. Explore with more rounds or calls.
        </EmptyState>
      )}
    </Card>
  );
}

function HoldsBadge({ fails }: { fails: boolean }) {
  return fails ? <Badge tone="bad" label="fails" /> : <Badge tone="good" label="holds" />;
}

/** Lets the text of a table cell run over several lines. */
function Wrapped({ children }: PropsWithChildren) {
  return <div class="wrap">{children}</div>;
}
