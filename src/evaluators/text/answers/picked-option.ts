import { AND, afterRetraction, MAYBE, type Mark, marksIn, OR } from "./marks.ts";
import { type Mention, mentionFinder, nameKey, OPTION_WORD, type Options } from "./options.ts";
import { anyWord, pattern } from "./pattern.ts";
import { isBoldAt, type PlainText, plainText } from "./plain-text.ts";

const { raw } = String;

/** Mentions that stand together, as in "B) Paris" and "B or C", with what their sentence says about them. */
interface Claim {
  options: string[];
  start: number;
  end: number;
  isLetter: boolean;
  stance: "picked" | "rejected" | "supposed" | "named";
}

/** A text, and all that it says about the options. */
interface Reading extends PlainText {
  claims: Claim[];
}

/** Of a longer text, only this many characters at each end are read. Models pick at the start or at the end. */
const WINDOW = 6000;
/** Only this many marks are tried, from the end. */
const MAX_MARKS = 20;

/** Gives the function that says which options a text finally picks: none, one, or several if it does not commit. */
export function optionReader(options: Options): (text: string) => string[] {
  const mentionsIn = mentionFinder(options);
  const read = (text: string): Reading => {
    const plain = plainText(text.length > 2 * WINDOW ? `${text.slice(0, WINDOW)}…\n…${text.slice(-WINDOW)}` : text);
    return {
      ...plain,
      claims: claimsIn(plain.text, mentionsIn(plain)).map((claim) => asOpposite(claim, plain.text, options)),
    };
  };
  return (text) => {
    for (const mark of marksIn(text).slice(-MAX_MARKS).reverse()) {
      const marked = markedPicks(mark, read(mark.content));
      if (!marked) continue;
      const correction = afterRetraction(text.slice(mark.end));
      return correction === undefined ? marked : corrected(marked, read(correction));
    }
    const correction = afterRetraction(text);
    const picks = prosePicks(read(text));
    return correction === undefined ? picks : corrected(picks, read(correction));
  };
}

const SAME_CLAIM = pattern(
  raw`^[ ()[\]"'.,:/&|，、-]{0,5}(?:(?:${OR}|${AND}|${MAYBE}|nor|as well as)[ ,/]{0,2}){0,3}(?:${OPTION_WORD} )?[(["']?$`,
);

function claimsIn(text: string, mentions: Mention[]): Claim[] {
  const claims: Claim[] = [];
  let previous: Mention | undefined;
  for (const mention of mentions) {
    const { option, start, end, isLetter } = mention;
    const last = claims.at(-1);
    const gap = last ? text.slice(last.end, start) : "";
    // "B. Paris" is one claim. "B. C is wrong" and "B, and C is wrong" are two.
    const isOwnText = previous?.isLetter && !isLetter;
    const isNewClause =
      !isOwnText &&
      (/^[^a-z]*\.[^a-z]*$|\. (?!or)/i.test(gap) ||
        (gap.includes(",") &&
          stanceAfter(text, end) === "rejected" &&
          stanceBefore(text, last?.start ?? 0) === "picked"));
    if (last && gap.length < 40 && !isNewClause && SAME_CLAIM().test(gap)) {
      Object.assign(last, { end, options: [...new Set([...last.options, option])] });
    } else claims.push({ options: [option], start, end, isLetter, stance: "named" });
    previous = mention;
  }
  return claims.map((claim) => {
    const stances = [stanceBefore(text, claim.start), stanceAfter(text, claim.end)];
    const stance = (["supposed", "rejected", "picked"] as const).find((each) => stances.includes(each));
    return { ...claim, stance: stance ?? "named" };
  });
}

const ARTICLE = anyWord("the|an?|die|der|das|eine?|la|le|el|o|una?|une");
const SURELY =
  anyWord(`clearly|definitely|certainly|obviously|probably|likely|most|therefore|thus|indeed|actually|really|still|
  simply|also|very|quite|overall|mostly|entirely|necessarily`);
/** What may stand between a cue and the option that it is about. */
const FILLER = raw`(?:[\s:,("'[«„“「>→-]|${ARTICLE}|${SURELY}|${OPTION_WORD})*`;

const NOT = raw`(?:${anyWord(`not|never|cannot|neither|nor|non|no|hardly|nicht|keine?|pas|não|не|niet|不是|不选|不属于|并非|不|非`)}|n't)`;
const DISMISSES =
  anyWord(`rather than|instead of|except|unlike|other than|far from|anything but|eliminates?|eliminating|
  eliminated|rules? out|ruling out|ruled out|excludes?|excluding|reject|discard|statt|排除`);
const REJECTED_BEFORE = pattern(
  raw`(?:${NOT}(?: (?:be|is|es|é|choose|pick|select|go with|say|look like|seem|to be|appear|considered|classified as|an? \w+)){0,3}|${DISMISSES}|
  ${NOT} (?:think|believe|say|call|consider|classify|contain|see|find|show)[^.,;:!?\n]{0,40}|\b(?:no|nothing|without) [^.,;:!?\n]{0,30}|
  (?:wrong|incorrect) ${OPTION_WORD}s?(?: is| are)?)(?!,)${FILLER}$`,
);
const SUPPOSED_BEFORE = pattern(
  raw`${anyWord(`if|whether|unless|suppose|assuming|tempt(?:ed|ing)|(?:might|may|could) (?:think|say|pick|choose)|initially|at first|
  (?:many|some|people|students|others) (?:would )?(?:think|say|pick|choose)|you (?:said|chose|picked)|wenn|ob|если|如果|是否`)}[^.,;:!?\n，。]{0,40}$`,
);
const RIGHT =
  anyWord(`correct|right|best|true|accurate|appropriate|closest|richtige?|korrekte?|correcte|bonne|correct[ao]|corret[t]?[ao]|
  giusta|правильный|верный|верно|正确|正確|正しい|正解|정답`);
const PICKED_BEFORE = pattern(
  raw`(?:${anyWord(`choose|pick|select|go with|going with|opt for|settle on|I(?:'d| would| will|'ll)? say|it's|it is|must be|has to be|
  should be|leaves(?: us with)?|leaving|(?:corresponds? to|matches|is) option|classif(?:y|ied)(?: \\w+){0,2} as|
  my (?:choice|pick|guess) is|wähle|choisis|elijo|escolho|scelgo|выбираю|选|選|选择`)}|
  (?:${RIGHT}|most \w+)(?: \w+){0,2} ${anyWord("is|would be|ist|est|es|é|è")}|${RIGHT}的?(?:选项|一项)?[是为]|
  (?:${RIGHT}(?: \w+)?|label|class|classification|category|verdict|sentiment|intent|decision|conclusion|result|solution|choice)"? ?:|[✓✔✅])${FILLER}$`,
);

const BE = raw`(?:${anyWord("is|are|was|seems|looks|appears|would|must|can|be|to|ist|sind|est|es|é|è|是|が|は|项|選項|选项")}|${SURELY}|${ARTICLE}|only|both)`;
const LINKED = raw`^(?:[ )\]"'”»」:,(—→-]|${BE})*`;
const WRONG =
  anyWord(`wrong|incorrect|false|unlikely|out|ruled out|eliminated|excluded|distractor|tempting|trap|falsch|faux|fausse|
  incorrect[aoe]|incorret[ao]|errad[ao]|неверно|неверный|错误|不正确|不对|誤り|間違い|ではな|ではあり|じゃな|아니|아닙`);
const REJECTED_AFTER = pattern(
  raw`${LINKED}(?:${WRONG}|[✗✘❌])|^[)\]"']? (?:is|are|was|does|do|can|could|would|ist|n'est) ?(?:${SURELY} )?(?:not|n't|'t|nicht|pas)|^\)?\? ?no\b`,
);
const PICKED_AFTER = pattern(
  raw`${LINKED}(?:${RIGHT}|[✓✔✅]|answer\b(?!:)|my (?:final )?(?:answer|choice|pick)|fits best)`,
);
/** A verdict at the end of an option's line, as in "B) Paris: correct". */
const VERDICT = pattern(
  raw`(?:[—:(.→-] ?(?:this is |that is |that's )?(?:(?<right>correct|right|yes)|incorrect|wrong|no|not correct)(?: answer)?[.!)]?|(?<tick>[✓✔✅])\ufe0f?|[✗✘❌]) *$`,
);

function stanceBefore(text: string, start: number): Claim["stance"] {
  const before = text.slice(Math.max(0, start - 70), start);
  const line = before.slice(before.lastIndexOf("\n") + 1);
  if (SUPPOSED_BEFORE().test(line)) return "supposed";
  if (REJECTED_BEFORE().test(line)) return "rejected";
  return PICKED_BEFORE().test(/:\s*\W?$/.test(before) && !isListAt(text, start) ? before : line) ? "picked" : "named";
}

function stanceAfter(text: string, end: number): Claim["stance"] {
  const after = text.slice(end, end + 300).split("\n", 1)[0] as string;
  if (REJECTED_AFTER().test(after)) return "rejected";
  if (/^[)"']?\?|^ that\b/.test(after)) return "supposed";
  if (PICKED_AFTER().test(after)) return "picked";
  const verdict = /^[).:]/.test(after) && !/\b[A-J][).:] /.test(after) ? VERDICT().exec(after) : null;
  if (!verdict) return "named";
  return verdict.groups?.right || verdict.groups?.tick ? "picked" : "rejected";
}

/** Whether the options are being listed from here: this line has the letter A, and one that follows has B. */
function isListAt(text: string, start: number): boolean {
  return /^A[).:][\s\S]{0,600}\n[\s*-]*(?:option )?\(?B[).:]/i.test(text.slice(start, start + 640));
}

/** Where "not spam" is a label, "this isn't spam" names it. */
function asOpposite(claim: Claim, text: string, { letters, names }: Options): Claim {
  if (claim.stance !== "rejected" || letters || claim.options.length > 1) return claim;
  const key = nameKey(text.slice(claim.start, claim.end));
  const opposite = names.find((name) => [`NOT ${key}`, `NON ${key}`, `NO ${key}`].includes(nameKey(name.text)));
  return opposite ? { ...claim, options: [opposite.option], stance: "named" } : claim;
}

const ONLY_FILLER = pattern(`^${FILLER}$`);
const CONFIRMATION =
  /^\W*(?:indeed |also )?(?:correct|right|consistent|based|supported|clear|obvious|one of|among|in )/i;
const ALTERNATIVE = pattern(
  raw`^[^\n]{0,120}?(?:${anyWord("(?:could|might|may) (?:also |well )?be")}|[,(.] ?${OR}(?: ${MAYBE})?)${FILLER}$`,
);
const ALSO_RIGHT = /^[)\]]? (?:is|could|might|may|would) (?:also |equally )(?:be )?(?:correct|right|possible|valid)/i;

/** It is `undefined` for a phrase that turns out to give no answer, such as "the answer is based on". */
function markedPicks({ kind }: Mark, reading: Reading): string[] | undefined {
  const { text, claims } = reading;
  const [first] = claims;
  if (first && ONLY_FILLER().test(text.slice(0, Math.min(first.start, 200))) && !isListAt(text, first.start)) {
    const isAboutNextLine = /^\W*\n/.test(text) && first.stance === "rejected";
    if (!isAboutNextLine)
      return first.stance === "rejected" || first.stance === "supposed"
        ? prosePicks(reading)
        : withAlternatives(first, reading);
  }
  const picks = prosePicks(reading);
  if (kind !== "phrase") return picks;
  // What a later sentence merely names is not what "the answer is".
  if (CONFIRMATION.test(text)) return claims.some(({ stance }) => stance === "picked") ? picks : undefined;
  return picks;
}

/** A pick, and any other option that the text goes on to offer beside it. */
function withAlternatives(pick: Claim, { text, claims }: Reading): string[] {
  const others = claims.filter(
    ({ start, end, stance }) =>
      start > pick.start &&
      stance !== "rejected" &&
      ((start - pick.end < 160 && ALTERNATIVE().test(text.slice(pick.end, start))) ||
        ALSO_RIGHT.test(text.slice(end, end + 40))),
  );
  return optionsOf([pick, ...others]);
}

const UNDECIDED = pattern(
  raw`${NOT} (?:\w+ )?(?:know|sure|certain|tell|say|determined?|decide|answer|choose|enough|possible to)\b|
  \b(?:unsure|unclear|unable to|no idea|impossible to|hard to (?:say|tell)|it depends|none of (?:the|these|them))\b|weiß (?:es )?nicht|ne sais pas|no sé|不知道|无法|わかりません`,
);
const CONCLUDES = pattern(raw`(?:${anyWord("so|therefore|thus|hence|overall|also|donc|所以|因此|故")},?|^)${FILLER}$`);

/** The picks of a text that marks no answer. Each rule applies only if those before it find nothing. */
function prosePicks(reading: Reading): string[] {
  const { text, claims } = reading;
  const isWithdrawn = (claim: Claim): boolean =>
    claims.some(
      ({ start, stance, options }) =>
        start > claim.start && stance === "rejected" && options.join() === claim.options.join(),
    );
  const standing = claims.filter(
    (claim) => (claim.stance === "picked" || claim.stance === "named") && !isWithdrawn(claim),
  );

  const picked = standing.filter(({ stance }) => stance === "picked");
  const last = picked.at(-1);
  if (last) {
    // A conclusion overrules what was said on the way to it. Without one, all picks count.
    const sentence = text
      .slice(Math.max(0, last.start - 80), last.start)
      .split(/[.!?。] |\n/)
      .at(-1) as string;
    const concludes = /\b(?:so|therefore|thus|hence|overall|final(?:ly)?|best|but|however)\b|所以|因此|故|综上/i.test(
      sentence,
    );
    return concludes || picked.length === 1 ? withAlternatives(last, reading) : optionsOf(picked);
  }

  const leading = standing.filter((claim) => leadsLine(text, claim));
  const isEcho = optionsOf(claims.filter((claim) => leadsLine(text, claim))).length > 1;
  const closing = standing.findLast((claim) => closesText(text, claim));
  if (closing && !(isEcho && followsListItem(text, closing, claims))) return closing.options;
  const [opening] = leading;
  if (
    opening &&
    ONLY_FILLER().test(text.slice(0, Math.min(opening.start, 200))) &&
    !(isEcho && followsListItem(text, leading[1], claims))
  ) {
    return withAlternatives(opening, reading);
  }
  if (UNDECIDED().test(text)) return [];
  const bold = standing.filter(({ start }) => isBoldAt(reading, start));
  if (bold.length > 0) return optionsOf(bold);
  if (isEcho) return leading.length > 1 ? optionsOf(leading) : [];
  // A letter or a number in mid-sentence may be a variable or a step of the working, or is only being discussed.
  const isLabel = (claim: Claim): boolean => !claim.isLetter && !/\d/.test(text.slice(claim.start, claim.end));
  const isStated = (claim: Claim): boolean => isLabel(claim) || leading.includes(claim) || endsSentence(text, claim);
  const stated = standing.filter(isStated);
  return stated.length > 0 ? optionsOf(standing.filter((claim) => isStated(claim) || !claim.isLetter)) : [];
}

function lineBefore(text: string, index: number): string {
  const before = text.slice(Math.max(0, index - 200), index);
  return before.slice(before.lastIndexOf("\n") + 1);
}

/** The option heads its line, as in "B) Paris" and "Yes, it is", and is not the subject of a sentence. */
function leadsLine(text: string, { start, end }: Claim): boolean {
  const lead = lineBefore(text, start).replace(/^[\s#*]+/, "");
  return (
    ONLY_FILLER().test(lead) &&
    /^(?: *(?:[^\p{L}\d\s]|\r?\n|$)| (?:because|since)\b|です|입니다)/u.test(text.slice(end, end + 12))
  );
}

/** The text ends with the option, as a sentence by itself or after "so". */
function closesText(text: string, { start, end }: Claim): boolean {
  const sentence = lineBefore(text, start)
    .split(/[.!?] |。/)
    .at(-1) as string;
  return text.length - end < 12 && /^[\s)\]"'.!。]*$/.test(text.slice(end)) && CONCLUDES().test(sentence);
}

function endsSentence(text: string, { start, end }: Claim): boolean {
  const isStated =
    /(?:\b(?:is|be|ist|est|es|think|guess|probably|gives|get|equals)|[是为は:=≈]) ?(?:option )?\(?$/i.test(
      lineBefore(text, start),
    );
  const isLettered = /^\)|^\. \S/.test(text.slice(start + 1, start + 4)) && end > start + 1;
  return (
    isLettered ||
    (isStated && /^(?:\)|です|[.!。,]|\s*$)/.test(text.slice(end, end + 4))) ||
    /^\([A-Z]\)\W*$/.test(text.slice(start - 1, end + 4))
  );
}

/** Whether a claim is an item of a list of the options: the line before it starts with another, or it is in order. */
function followsListItem(text: string, claim: Claim | undefined, claims: Claim[]): boolean {
  const previous = claim && claims.findLast((each) => each.start < claim.start && leadsLine(text, each));
  if (!claim || !previous) return false;
  const isNextLetter =
    claim.isLetter && claim.options[0]?.charCodeAt(0) === (previous.options[0]?.charCodeAt(0) ?? 0) + 1;
  return isNextLetter || !/\n\s*\n|\n.*\n/.test(text.slice(previous.end, claim.start));
}

/** After "Actually, …", a new pick replaces the old one, and a rejection of the old one leaves none. */
function corrected(picks: string[], correction: Reading): string[] {
  const replacement = prosePicks(correction);
  const isFirm = correction.claims.some(
    (claim) => claim.stance === "picked" || claim.isLetter || leadsLine(correction.text, claim),
  );
  if (replacement.length > 0 && isFirm) return replacement;
  const rejected = optionsOf(correction.claims.filter(({ stance }) => stance === "rejected"));
  return picks.filter((option) => !rejected.includes(option));
}

function optionsOf(claims: Claim[]): string[] {
  return [...new Set(claims.flatMap(({ options }) => options))];
}
