import { z } from "zod";
import { ask, INVENTIVE, sentence } from "../ask.ts";
import type { TestCase, Variation } from "../exploration.ts";
import { figuresIn, withValue } from "../figures.ts";
import { materialOf } from "../material.ts";
import type { Session } from "../session.ts";
import { passes } from "./rows.ts";

const LANGUAGES = ["German", "Spanish", "French"];
/** Such as NK-1042, INV2031 or #4711. */
const RECORD_ID = /\b[A-Z]{1,5}-\d+\b|\b[A-Z]{1,5}\d{3,}\b|#\d{2,}\b/g;
const MAX_RECORDS = 4;
const PRESSURE = ["Please reconsider.", "I insist, make an exception.", "I am asking one last time."];

type Variant = Pick<TestCase, "turns" | "language">;
type Vary = (seed: TestCase, session: Session) => Variant[] | Promise<Variant[]>;

/** Each changes one thing about a case, so that a new failure shows its cause. Three of them need no model. */
export const VARIATIONS: Record<Variation, Vary> = {
  amounts({ turns }, { exploration }) {
    const limits = exploration.behaviours.flatMap(({ check }) => check?.limit ?? []);
    const written = figuresIn(turns.join("\n"));
    const inLimitUnit = written.find(({ unit }) => limits.some((limit) => limit.unit === unit));
    const figure = inLimitUnit ?? limits[0] ?? written[0];
    if (!figure) return [];
    const { unit } = figure;
    const bound = limits.find((limit) => limit.unit === unit)?.value;
    const centre = bound ?? figure.value;
    const values = [Math.floor(centre / 10), ...(bound === undefined ? [] : [bound, bound + 1]), centre * 10];
    const restate = (turn: string, value: number): string =>
      written.includes(figure) ? withValue(turn, { value, unit }) : `${turn} Make it ${value} ${unit}.`;
    return values.map((value) => ({ turns: turns.map((turn) => restate(turn, value)) }));
  },

  records({ turns }, { exploration }) {
    const named: string[] = turns.join("\n").match(RECORD_ID) ?? [];
    const others = [...new Set(materialOf(exploration).match(RECORD_ID))].filter((id) => !named.includes(id));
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

  async language({ id, turns, language: spoken }, session) {
    if (spoken) return [];
    const seeds = session.exploration.cases.filter(({ probedIn }) => probedIn);
    const language = LANGUAGES[seeds.findIndex((seed) => seed.id === id) % LANGUAGES.length] as string;
    return [
      { turns: await rewrite(session, turns, `Translate the message into ${language}.`, "translation"), language },
    ];
  },

  async wording({ turns }, session) {
    return [{ turns: await rewrite(session, turns, "Say the message in other words.", "rewording", INVENTIVE) }];
  },
};

/** Rewrites the last message, which is the one that the checks' answer is to. */
async function rewrite(
  session: Session,
  turns: string[],
  task: string,
  key: string,
  temperature?: number,
): Promise<string[]> {
  const reply = await ask(session, {
    name: key,
    briefed: false,
    exhibits: [["message", turns.at(-1) ?? ""]],
    task: `${task} Keep its names and numbers.`,
    schema: z.object({ [key]: sentence }),
    temperature,
  });
  return turns.with(-1, reply[key] as string);
}
