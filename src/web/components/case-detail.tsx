import type { Child, PropsWithChildren } from "hono/jsx";
import type { CaseResult } from "../../core/model/result.ts";
import type { RunRecord } from "../../core/model/run.ts";
import type { Score } from "../../core/model/score.ts";
import type { Transcript } from "../../core/model/transcript.ts";
import { explain, type RemedyWording } from "../../core/remedy.ts";
import { deepEqual } from "../../core/util/collections.ts";
import { formatCount, formatDuration, formatEur, formatValue } from "../../reports/format.ts";
import { candidateNames } from "../data/case-row.ts";
import type { Links } from "../links.ts";
import { Conversation, Question } from "./conversation.tsx";
import { DiffLines, ExpectedDiff } from "./diff.tsx";
import { Collapsible, PageHeading } from "./layout.tsx";
import { Badge, RESULT_TONES } from "./status.tsx";
import { countOf, formatTime, JsonBlock, Link, Prose, Tag, visible } from "./text.tsx";

/** Controls to show under a score, such as the buttons that label a judge's verdict. */
export type ScoreActions = (result: CaseResult, score: Score) => Child;

/** One result of a case, as a column beside the others. */
export interface AnswerColumn {
  title: string;
  result: CaseResult;
  scoreActions?: ScoreActions;
}

/** One run's results of a case, ordered by candidate and then by trial. */
export function answerColumns(record: RunRecord, results: CaseResult[], scoreActions?: ScoreActions): AnswerColumn[] {
  const candidates = candidateNames(
    record,
    results.map(({ candidate }) => candidate),
  );
  const hasTrials = results.some(({ trial }) => trial !== 1);
  return results
    .toSorted((a, b) => candidates.indexOf(a.candidate) - candidates.indexOf(b.candidate) || a.trial - b.trial)
    .map((result) => ({
      result,
      scoreActions,
      title: hasTrials ? `${result.candidate}, trial ${result.trial}` : result.candidate,
    }));
}

interface CaseHeadingProps {
  record: RunRecord;
  caseId: string;
  links: Links;
  /** The list of cases to go back to. */
  listHref: string;
}

export function CaseHeading({ record, caseId, links, listHref, children }: PropsWithChildren<CaseHeadingProps>) {
  const breadcrumbs = [
    <Link href={links.run(record.id)}>{`${record.suite}, ${formatTime(record.startedAt)}`}</Link>,
    <Link href={listHref}>Cases</Link>,
  ];
  return (
    <PageHeading title={caseId} breadcrumbs={breadcrumbs}>
      {children}
    </PageHeading>
  );
}

/** What was asked, then every answer side by side. */
export function CaseDetail({ columns, wording }: { columns: AnswerColumn[]; wording: RemedyWording }) {
  const first = columns[0]?.result;
  if (!first) return null;
  return (
    <>
      <section class="card question">
        <div>
          <h2>
            Input
            {first.tags?.map((name) => (
              <Tag name={name} />
            ))}
          </h2>
          <Question result={first} />
        </div>
        {first.expected != null && (
          <div>
            <h2>Expected</h2>
            <ExpectedValue value={first.expected} />
          </div>
        )}
      </section>
      <div class="answers">
        {columns.map((column) => (
          <Answer column={column} first={first} wording={wording} />
        ))}
      </div>
    </>
  );
}

function ExpectedValue({ value }: { value: unknown }) {
  return typeof value === "string" ? <Prose text={value} /> : <JsonBlock value={value} />;
}

/** The page shows the input and expected value of the `first` result, so an answer shows its own only if they differ. */
function Answer({ column, first, wording }: { column: AnswerColumn; first: CaseResult; wording: RemedyWording }) {
  const { candidate, status, score, transcript, input, conversation, expected } = column.result;
  return (
    <article class="card answer" data-candidate={candidate}>
      <header>
        <h2>{visible(column.title)}</h2>
        <div>
          {score !== null && (
            <>
              <small>score</small> {formatValue(score, "METRIC")}{" "}
            </>
          )}
          <Badge tone={RESULT_TONES[status]} label={status} />
        </div>
      </header>
      <div class="padded">
        <Checks column={column} wording={wording} />
        <ExpectedDiff result={column.result} />
      </div>
      <div class="padded">
        {(input !== first.input || !deepEqual(conversation, first.conversation)) && (
          <Collapsible summary="Its input differs" open>
            <Question result={column.result} />
          </Collapsible>
        )}
        {!deepEqual(expected, first.expected) && (
          <Collapsible summary="Its expected value differs" open>
            <ExpectedValue value={expected} />
          </Collapsible>
        )}
        {transcript ? <Conversation transcript={transcript} /> : <p class="quiet">The subject gave no transcript.</p>}
        {transcript && <Usage transcript={transcript} />}
      </div>
    </article>
  );
}

function Checks({ column: { result, scoreActions }, wording }: { column: AnswerColumn; wording: RemedyWording }) {
  const { scores, error } = result;
  const failedFirst = scores.toSorted((a, b) => Number(b.passed === false) - Number(a.passed === false));
  return (
    <ul class="checks">
      {error && (
        <li>
          <div>
            <Badge tone="warn" label="error" /> <code>{error.code}</code>
          </div>
          <Prose text={explain(error, wording)} />
        </li>
      )}
      {failedFirst.map((score) => (
        <ScoreItem score={score} actions={scoreActions?.(result, score)} />
      ))}
    </ul>
  );
}

function ScoreItem({ score, actions }: { score: Score; actions: Child }) {
  const { name, value, dataType, source, comment, passed, failHard, weight, details } = score;
  return (
    <li>
      <div>
        <ScoreBadge passed={passed} /> <b>{visible(name)}</b>
        {dataType !== "BOOLEAN" && (
          <>
            {" "}
            <span>{formatValue(value, source)}</span>
          </>
        )}
        {source === "JUDGE" && <Tag name="judge" />}
        {failHard && <Tag name="must pass" />}
        {weight !== undefined && <Tag name={`weight ${weight}`} />}
      </div>
      {comment !== "" && (score.hasDiff ? <DiffLines lines={comment.split("\n")} /> : <Prose text={comment} />)}
      {details && (
        <Collapsible summary="Details">
          <JsonBlock value={details} />
        </Collapsible>
      )}
      {actions}
    </li>
  );
}

function ScoreBadge({ passed }: Pick<Score, "passed">) {
  if (passed === undefined) return <Badge tone="quiet" label="graded" />;
  return passed ? <Badge tone="good" label="pass" /> : <Badge tone="bad" label="fail" />;
}

function Usage({ transcript: { latencyMs, usage, costEur, toolCalls } }: { transcript: Transcript }) {
  const figures = [
    toolCalls.length > 0 && countOf(toolCalls.length, "tool call"),
    latencyMs !== undefined && formatDuration(latencyMs),
    usage && `${formatCount(usage.inputTokens)} tokens in, ${formatCount(usage.outputTokens)} out`,
    costEur !== undefined && formatEur(costEur),
  ].filter(Boolean);
  return figures.length > 0 && <p class="quiet usage">{figures.join(" · ")}</p>;
}
