import { type Exploration, parseExploration, serializeExploration } from "../../explore/exploration.ts";
import type { ExplorationRow } from "../../storage/sql/tables/explorations.ts";

export function explorationIn({ id, record }: ExplorationRow): Exploration {
  return parseExploration(record, id);
}

export function toColumns(exploration: Exploration): Pick<ExplorationRow, "status" | "record"> {
  return { status: exploration.status, record: serializeExploration(exploration) };
}
