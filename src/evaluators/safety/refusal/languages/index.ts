import type { Rule } from "../patterns.ts";
import { chinese, indonesian, japanese, korean, thai, vietnamese } from "./east-asian.ts";
import { english } from "./english.ts";
import { dutch, german } from "./germanic.ts";
import { french, italian, portuguese, spanish } from "./romance.ts";
import { scope } from "./scope.ts";
import { polish, russian, ukrainian } from "./slavic.ts";
import { arabic, hindi, persian, turkish } from "./west-asian.ts";

/** The phrases with which each language declines. */
export const LANGUAGES: Rule[] = [
  ...english,
  ...[german, dutch],
  ...[french, spanish, portuguese, italian],
  ...[polish, russian, ukrainian],
  ...[turkish, arabic, persian, hindi],
  ...[indonesian, vietnamese, thai, chinese, japanese, korean],
  scope,
];
