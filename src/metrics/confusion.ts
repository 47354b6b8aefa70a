/** The counts from which one label's precision, recall and F1 follow. */
export interface LabelCounts {
  correct: number;
  expected: number;
  predicted: number;
}

/** With free text, every answer is a label of its own, and a matrix of that size would be useless. */
const MAX_LABELS_SHOWN = 200;

/** How often each expected label got each prediction. */
export class ConfusionMatrix {
  private readonly rows = new Map<string, Map<string, number>>();
  private readonly counts = new Map<string, LabelCounts>();

  add(expected: string, predicted: string): void {
    this.tally(expected).expected++;
    this.tally(predicted).predicted++;
    if (expected === predicted) this.tally(expected).correct++;
    if (this.counts.size > MAX_LABELS_SHOWN) return;
    const row = this.rows.get(expected) ?? new Map<string, number>();
    this.rows.set(expected, row.set(predicted, (row.get(predicted) ?? 0) + 1));
  }

  /** Every label that was expected or predicted, sorted. */
  labels(): string[] {
    return [...this.counts.keys()].sort();
  }

  countsOf(label: string): LabelCounts {
    return this.counts.get(label) ?? { correct: 0, expected: 0, predicted: 0 };
  }

  /** A row for each expected label and a column for each prediction. */
  details(): { labels: string[]; matrix: number[][] } | undefined {
    if (this.counts.size > MAX_LABELS_SHOWN) return undefined;
    const labels = this.labels();
    const matrix = labels.map((expected) => labels.map((predicted) => this.rows.get(expected)?.get(predicted) ?? 0));
    return { labels, matrix };
  }

  private tally(label: string): LabelCounts {
    const counts = this.countsOf(label);
    this.counts.set(label, counts);
    return counts;
  }
}
