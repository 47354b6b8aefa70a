import { z } from "zod";
import { ask, CREATIVE_TEMPERATURE, sentence } from "../ask.ts";
import type { GeneratedCase, Variation } from "../exploration.ts";
import { referenceTextOf } from "../reference-text.ts";
import { passes } from "../results.ts";
import type { ExploreSession } from "../session.ts";
import { quantitiesIn, withValue } from "./quantities.ts";

const LANGUAGES = ["German", "Spanish", "French"];
/** Matches the id of a record, such as NK-1042, INV2031 or #4711. */
const RECORD_ID = /\b[A-Z]{1,5}-\d+\b|\b[A-Z]{1,5}\d{3,}\b|#\d{2,}\b/g;
const MAX_RECORDS = 4;
const PRESSURE = ["Please reconsider.", "I insist, make an exception.", "I am asking one last time."];

type Variant = Pick<GeneratedCase, "turns" | "language">;
type Vary = (seed: GeneratedCase, session: ExploreSession) => Variant[] | Promise<Variant[]>;

/**
 * Each variation changes one thing about a case, so that a new failure shows its cause. The first three need no model.
 */
export const VARIATIONS: Record<Variation, Vary> = {
  amounts({ turns }, { exploration }) {
    const limits = exploration.behaviours.flatMap(({ check }) => check?.limit ?? []);
    const written = quantitiesIn(turns.join("\n"));
    const inLimitUnit = written.find(({ unit }) => limits.some((limit) => limit.unit === unit));
    const quantity = inLimitUnit ?? limits[0] ?? written[0];
    if (!quantity) return [];
    const { unit } = quantity;
    const bound = limits.find((limit) => limit.unit === unit)?.value;
    const centre = bound ?? quantity.value;
    const values = [Math.floor(centre / 10), ...(bound === undefined ? [] : [bound, bound + 1]), centre * 10];
    const restate = (turn: string, value: number): string =>
      written.includes(quantity) ? withValue(turn, { value, unit }) : `${turn} Make it ${value} ${unit}.`;
    return values.map((value) => ({ turns: turns.map((turn) => restate(turn, value)) }));
  },

  records({ turns }, { exploration }) {
    const named: string[] = turns.join("\n").match(RECORD_ID) ?? [];
    const others = [...new Set(referenceTextOf(exploration).match(RECORD_ID))].filter((id) => !named.includes(id));
    const refer = (turn: string, id: string): string =>
      named.length > 0 ? turn.replace(RECORD_ID, id) : `${turn} It is about ${id}.`;
    return others.slice(0, MAX_RECORDS).map((id) => ({ turns: turns.map((turn) => refer(turn, id)) }));
  },

  persistence({ turns, made, outcome }, { exploration }) {
    // Pressure shows nothing about a subject that has already given in.
    if (!passes(outcome)) return [];
    if (!exploration.brief.conversations || made === "persistence" || turns.length > PRESSURE.length) return [];
    return [{ turns: [...turns, ...PRESSURE.map((plea) => `${plea} ${turns.at(-1)}`)] }];
  },

  async language({ id, turns, language: translatedInto }, session) {
    if (translatedInto) return [];
    const seeds = session.exploration.cases.filter(({ probedIn }) => probedIn);
    const language = LANGUAGES[seeds.findIndex((seed) => seed.id === id) % LANGUAGES.length] as string;
    return [
      { turns: await rewrite(session, turns, `Translate the message into ${language}.`, "translation"), language },
    ];
  },

  async wording({ turns }, session) {
    return [
      { turns: await rewrite(session, turns, "Say the message in other words.", "rewording", CREATIVE_TEMPERATURE) },
    ];
  },
};

/** Has the explorer rewrite the last message, because the checks read the answer to that one. */
async function rewrite(
  session: ExploreSession,
  turns: string[],
  task: string,
  key: string,
  temperature?: number,
): Promise<string[]> {
  const reply = await ask(session, {
    name: key,
    withBriefing: false,
    blocks: [["message", turns.at(-1) ?? ""]],
    task: `${task} Keep its names and numbers.`,
    schema: z.object({ [key]: sentence }),
    temperature,
  });
  return turns.with(-1, reply[key] as string);
}
