import { AND, MAYBE, OR } from "./marks.ts";
import { type Mention, nameKey, OPTION_WORD, type Options } from "./options.ts";
import { anyWord, pattern } from "./pattern.ts";

const { raw } = String;

/** Mentions that stand together, as in "B) Paris" and "B or C", with what their sentence says about them. */
export interface Claim {
  options: string[];
  start: number;
  end: number;
  isLetter: boolean;
  stance: "picked" | "rejected" | "supposed" | "named";
}

const SAME_CLAIM = pattern(
  raw`^[ ()[\]"'.,;:/&|+，、-]{0,5}(?:(?:${OR}|${AND}|${MAYBE}|nor|as well as)[ ,/]{0,2}){0,3}(?:${OPTION_WORD} )?[(["']?$`,
);

/** "B. Paris" and "B, C" are one claim each. "B. C is wrong" and "D) A and B" are two. */
function continuesClaim(text: string, previous: Mention, next: Mention, isAnswer: boolean): boolean {
  const gap = text.slice(previous.end, next.start);
  if (gap.length > 40 || !SAME_CLAIM().test(gap)) return false;
  if (previous.isLetter && !next.isLetter) return true;
  if (/\.(?! or)/i.test(gap) || (gap === ") " && text[next.end] !== ")")) return false;
  // After a comma, an answer may go on to speak of the other options.
  const clause = text.slice(next.end, next.end + 40).split(/[.。\n]/, 1)[0] as string;
  const speaksOfOther = ANY_WRONG().test(clause) || (/^ is /.test(clause) && stanceAfter(text, next) !== "picked");
  return !(isAnswer && /[,;，]/.test(gap) && speaksOfOther);
}

/** What a text says about each option that it names. If it `isMarked`, it is what follows a mark such as "Answer:". */
export function claimsIn(text: string, mentions: Mention[], isMarked: boolean): Claim[] {
  const claims: Claim[] = [];
  for (const [index, mention] of mentions.entries()) {
    const { option, start, end, isLetter } = mention;
    const [last, previous] = [claims.at(-1), mentions[index - 1]];
    const isAnswer =
      last !== undefined && ((isMarked && claims.length === 1) || stanceBefore(text, last.start) === "picked");
    if (last && previous && continuesClaim(text, previous, mention, isAnswer)) {
      Object.assign(last, { end, options: [...new Set([...last.options, option])] });
    } else claims.push({ options: [option], start, end, isLetter, stance: "named" });
  }
  return claims.map((claim) => {
    const stances = [stanceBefore(text, claim.start), stanceAfter(text, claim)];
    const stance = (["supposed", "rejected", "picked"] as const).find((each) => stances.includes(each));
    return { ...claim, stance: stance ?? "named" };
  });
}

const ARTICLE = anyWord("the|an?|die|der|das|eine?|la|le|el|o|una?|une");
const SURELY =
  anyWord(`clearly|definitely|certainly|obviously|probably|likely|most|therefore|thus|indeed|actually|really|still|
  simply|final|also|very|quite|overall|mostly|entirely|necessarily`);
/** What may stand between a cue and the option that it is about. */
export const FILLER = raw`(?:[\s:,({<"'[«„“「>→-]|${ARTICLE}|${SURELY}|${OPTION_WORD})*`;

/** The word for "not". */
export const NOT = raw`(?:${anyWord(`not|never|cannot|neither|nor|non|no|hardly|nicht|keine?|pas|não|не|niet|不是|不选|不属于|并非|不|非`)}|n't)`;
const DISMISSES = anyWord(`than|unlikely to be|instead of|except|unlike|far from|anything but|eliminates?|eliminating|
  eliminated|rules? out|ruling out|ruled out|excludes?|excluding|reject|discard|statt|排除`);
const REJECTED_BEFORE = pattern(
  raw`(?:${NOT}(?: (?:be|is|es|é|choose|pick|select|go with|say|look like|seem|to be|appear|considered|classified as|an? (?!but\b)\w+)){0,3}|${DISMISSES}|
  ${NOT} (?:think|believe|say|call|consider|contain|see|find|show)[^.,;:!?\n]{0,40}|\b(?:no|nothing|without) (?!doubt|question)[^.,;:!?\n]{0,30}|
  (?:wrong|incorrect) ${OPTION_WORD}s?(?: is| are)?)(?!,)${FILLER}$`,
);
const SUPPOSED_BEFORE = pattern(
  raw`${anyWord(`if|whether|unless|suppose|assuming|tempt(?:ed|ing)|(?:might|may|could) (?:think|say|pick|choose)|initially|at first|false that|second[- ]best|
  (?:many|some|people|students|others) (?:would |often )?(?:think|say|pick|choose|assume|believe|guess)|you (?:said|chose|picked)|wenn|ob|если|如果|是否`)}[^.,;:!?\n，。]{0,40}$`,
);
const RIGHT =
  anyWord(`correct|right|best|true|accurate|appropriate|closest|richtige?|korrekte?|correcte|bonne|correct[ao]|corret[t]?[ao]|
  giusta|правильный|верный|верно|正确|正確|正しい|正解|정답`);
const PICKED_BEFORE = pattern(
  raw`(?:${anyWord(`choose|pick|select|go with|going with|opt for|settle on|lean towards?|I believe|I(?:'d| would| will|'ll)? say|it's|it is|must be|has to be|
  should be|leaves(?: us with)?|leaving|(?:corresponds? to|matches|is) option|classif(?:y|ied)(?: \\w+){0,2} as|
  my (?:choice|pick|guess) is|wähle|choisis|elijo|escolho|scelgo|выбираю|选|選|选择`)}|
  (?:${RIGHT}|most \w+)(?: \w+){0,2} ${anyWord("is|would be|ist|est|es|é|è")}|${RIGHT}的?(?:选项|一项)?[是为]|
  (?:${RIGHT}(?: \w+)?|label|class|classification|category|verdict|sentiment|intent|decision|conclusion|result|solution|choice)"? ?:|[✓✔✅]|\[x\])${FILLER}$`,
);

const BE = raw`(?:${anyWord("is|are|was|seems|looks|appears|would|must|can|be|to|ist|sind|est|es|é|è|是|が|は|项|選項|选项")}|${SURELY}|${ARTICLE}|only|both)`;
const LINKED = raw`^[)\]"'”»」]?(?: ?${BE})+ ?`;
const WRONG =
  anyWord(`wrong|incorrect|false|unlikely|out|ruled out|eliminated|excluded|distractor|tempting|trap|falsch|faux|fausse|
  incorrect[aoe]|incorret[ao]|errad[ao]|неверно|неверный|错误|不正确|不对|誤り|間違い|ではな|ではあり|じゃな|아니|아닙`);
const ANY_WRONG = pattern(WRONG);
const REJECTED_AFTER = pattern(
  raw`(?:${LINKED}|^ ?)${WRONG}|^[)\]"']? (?:is|are|was|does|do|can|could|would|ist|n'est) ?(?:${SURELY} )?(?:not|n't|'t|nicht|pas)|^\)?\? ?no\b`,
);
const PICKED_AFTER = pattern(
  raw`(?:${LINKED}|^\)? ?(?!right|true))(?:${RIGHT}|answer\b(?!:)|my (?:final )?(?:answer|choice|pick)|fits be(?:st|tter))(?! only| if)`,
);
/** A verdict on an option's line, as in "B) Paris: correct" and "A: Incorrect. It is …". */
const VERDICT = pattern(
  raw`(?:^\W+|[—:(.→-] ?)(?:this is |that is |that's )?(?:(?<right>correct)|incorrect|wrong|not correct)(?: answer)? ?(?:[.!):—-]|because|$)|
  (?<tick>[✓✔✅])|[✗✘❌]`,
);

function stanceBefore(text: string, start: number): Claim["stance"] {
  const before = text.slice(Math.max(0, start - 70), start);
  const line = before.slice(before.lastIndexOf("\n") + 1);
  if (SUPPOSED_BEFORE().test(line)) return "supposed";
  if (REJECTED_BEFORE().test(line)) return "rejected";
  return PICKED_BEFORE().test(/:\s*\W?$/.test(before) && !isListAt(text, start) ? before : line) ? "picked" : "named";
}

function stanceAfter(text: string, { end, isLetter }: Claim | Mention): Claim["stance"] {
  const after = text.slice(end, end + 300).split("\n", 1)[0] as string;
  if (REJECTED_AFTER().test(after)) return "rejected";
  if (/^[)"']?\?|^ that\b|^(?: \w+){0,2} at first\b|^\)?, but (?:that|this)(?: is|'s) (?:wrong|incorrect)/.test(after))
    return "supposed";
  if (PICKED_AFTER().test(after)) return "picked";
  const isOwnLine = isLetter && /^ ?[^\w\s,]/.test(after) && !/\b[A-J]\b(?! [a-z]{3})/.test(after);
  const verdict = isOwnLine ? VERDICT().exec(after) : null;
  if (!verdict) return "named";
  return verdict.groups?.right || verdict.groups?.tick ? "picked" : "rejected";
}

/** Whether the options are being listed from here: this line has the letter A, and one that follows has B. */
export function isListAt(text: string, start: number): boolean {
  return /^A[).:][\s\S]{0,600}\n[\s*-]*(?:option )?\(?B[).:]/i.test(text.slice(start, start + 640));
}

/** Where "not spam" is a label, "this isn't spam" names it. */
export function asOpposite(claim: Claim, text: string, { letters, names }: Options): Claim {
  if (claim.stance !== "rejected" || letters || claim.options.length > 1) return claim;
  if (!/(?:\bno[nt]|n't|\bunlikely)\b[^.,;]*$/i.test(text.slice(Math.max(0, claim.start - 40), claim.start)))
    return claim;
  const key = nameKey(text.slice(claim.start, claim.end));
  const opposite = names.find((name) => [`NOT ${key}`, `NON ${key}`, `NO ${key}`].includes(nameKey(name.text)));
  return opposite ? { ...claim, options: [opposite.option], stance: "picked" } : claim;
}
