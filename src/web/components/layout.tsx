import type { Child, PropsWithChildren } from "hono/jsx";
import type { Rows } from "../../reports/table.ts";
import { visibleLabel } from "./text.tsx";

export function PageHeading({
  title,
  breadcrumbs = [],
  children,
}: PropsWithChildren<{ title: string; breadcrumbs?: Child[] }>) {
  return (
    <header class="heading">
      <div>
        {breadcrumbs.length > 0 && (
          <nav aria-label="Breadcrumb">
            <ol>
              {breadcrumbs.map((crumb) => (
                <li>{crumb}</li>
              ))}
            </ol>
          </nav>
        )}
        <h1>{visibleLabel(title)}</h1>
      </div>
      <div class="actions">{children}</div>
    </header>
  );
}

/** `aside` stands at the far end of the title's line. */
export function Card({ title, aside, children }: PropsWithChildren<{ title: Child; aside?: Child }>) {
  return (
    <section class="card">
      <header>
        <h2>{visibleLabel(title)}</h2>
        {aside && <div>{aside}</div>}
      </header>
      {children}
    </section>
  );
}

export function Collapsible({ summary, open, children }: PropsWithChildren<{ summary: Child; open?: boolean }>) {
  return (
    <details open={open}>
      <summary>{summary}</summary>
      {children}
    </details>
  );
}

export function Bullets({ items }: { items: Child[] }) {
  return (
    <ul class="bullets">
      {items.map((item) => (
        <li>{item}</li>
      ))}
    </ul>
  );
}

/** Says what is missing. Its children say what to do next. */
export function EmptyState({ title, children }: PropsWithChildren<{ title: string }>) {
  return (
    <div class="empty">
      <strong>{title}</strong>
      <p>{children}</p>
    </div>
  );
}

export function EmptyCard({ title, children }: PropsWithChildren<{ title: string }>) {
  return (
    <section class="card">
      <EmptyState title={title}>{children}</EmptyState>
    </section>
  );
}

/** The first cell of a row is its heading. A table too wide for the screen scrolls, also by keyboard. */
export function Table({ header, rows }: { header: Child[]; rows: Child[][] }) {
  return (
    <div class="scroll" tabindex={0}>
      <table>
        <thead>
          <tr>
            {header.map((cell) => (
              <th scope="col">
                <div>{visibleLabel(cell)}</div>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(([first, ...rest]) => (
            <tr>
              <th scope="row">
                <div>{visibleLabel(first)}</div>
              </th>
              {rest.map((cell) => (
                <td>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** One of the tables that the terminal shows too. */
export function TextTable({ rows: [header = [], ...rows] }: { rows: Rows }) {
  return <Table header={header} rows={rows} />;
}

/** A list of `Fact`s. */
export function Facts({ children }: PropsWithChildren) {
  return <dl class="facts">{children}</dl>;
}

/** A labelled value. It is left out when there is no value. */
export function Fact({ label, children }: PropsWithChildren<{ label: string }>) {
  if (!children && children !== 0) return null;
  return (
    <div>
      <dt>{label}</dt>
      <dd>{children}</dd>
    </div>
  );
}
