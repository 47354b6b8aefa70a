import { asOpposite, type Claim, claimsIn, FILLER, isListAt, NOT } from "./claims.ts";
import { afterRetraction, deniesAnswer, MAYBE, type Mark, marksIn, OR } from "./marks.ts";
import { mentionFinder, type Options } from "./options.ts";
import { anyWord, pattern } from "./pattern.ts";
import { isBoldAt, type PlainText, plainText } from "./plain-text.ts";

const { raw } = String;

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
  const read = (text: string, isMarked = false): Reading => {
    const plain = plainText(text.length > 2 * WINDOW ? `${text.slice(0, WINDOW)}…\n…${text.slice(-WINDOW)}` : text);
    const claims = claimsIn(plain.text, mentionsIn(plain), isMarked);
    return { ...plain, claims: claims.map((claim) => asOpposite(claim, plain.text, options)) };
  };
  const corrected = (picks: string[], rest: string): string[] => {
    const correction = afterRetraction(rest);
    return correction === undefined ? picks : afterCorrection(picks, read(correction));
  };
  return (text) => {
    const marks = marksIn(text).slice(-MAX_MARKS);
    const withdrawn: string[] = [];
    for (const mark of marks.toReversed()) {
      const rest = text.slice(mark.end);
      const content = read(mark.content, true);
      // A box may hold a value, and the text after it say which option that is.
      const picks =
        mark.kind === "box" && content.claims.length === 0 ? prosePicks(read(rest)) : markedPicks(mark, content);
      // "The answer is based on …" and "the answer is not A" leave an earlier answer standing.
      const addsNothing = picks.length === 0 && mark !== marks[0] && !deniesAnswer(mark);
      const isRemark =
        mark.kind === "phrase" && (addsNothing || (CONFIRMATION.test(content.text) && !opensWithClaim(content)));
      if (!isRemark) return corrected(picks.some((pick) => withdrawn.includes(pick)) ? [] : picks, rest);
      if (content.claims[0]?.stance === "rejected") withdrawn.push(...content.claims[0].options);
    }
    return corrected(prosePicks(read(text)), text);
  };
}

const ONLY_FILLER = pattern(`^${FILLER}$`);
/** What follows "the answer is" in a remark about the answer. */
const CONFIRMATION =
  /^\W*(?:indeed |also )?(?:correct|right|consistent|based|supported|clear|obvious|one of|among|in )/i;
/** What leads from a pick to another that is offered beside it. */
const ALTERNATIVE = pattern(
  raw`^[^\n]{0,120}?(?:${anyWord("(?:could|might|may) (?:also |well )?be")}|[,(.] ?${OR}(?: ${MAYBE})?)${FILLER}$`,
);
/** What follows an option that is offered beside the pick. */
const ALSO_RIGHT =
  /^[)\]]? (?:(?:is|could|might|may|would) (?:also |equally )(?:be )?(?:correct|right|possible|valid)|is possible|(?:is|could be) (?:correct|right) (?:too|as well))/i;

function opensWithClaim({ text, claims: [first] }: Reading): boolean {
  return first !== undefined && first.start < 200 && ONLY_FILLER().test(text.slice(0, first.start));
}

function markedPicks({ kind }: Mark, reading: Reading): string[] {
  const { text, claims } = reading;
  const [first] = claims;
  if (!first || !opensWithClaim(reading)) return kind === "box" && first?.isLetter ? [] : prosePicks(reading);
  const after = text.slice(first.end);
  if (kind === "box") return /^[)\]]?(?:$|[.:,]| [^-+=×\\])/.test(after) ? withAlternatives(first, reading) : [];
  const isOnNextLine = text.slice(0, first.start).includes("\n");
  // What follows "B)" is the option's text, even if that is "Wrong".
  const isAnswer =
    first.stance === "named" ||
    first.stance === "picked" ||
    (first.stance === "rejected" && !isOnNextLine && /^ ?[).:(,]/.test(after));
  return isAnswer && !(isOnNextLine && isListAt(text, first.start))
    ? withAlternatives(first, reading)
    : prosePicks(reading);
}

/** A pick, and any other option that the text goes on to offer beside it. */
function withAlternatives(pick: Claim, { text, claims }: Reading): string[] {
  const isOffered = ({ start, end, stance, options, isLetter }: Claim): boolean => {
    if (start <= pick.start || stance === "rejected") return false;
    if (ALSO_RIGHT.test(text.slice(end, end + 40))) return true;
    const gap = start - pick.end < 160 ? text.slice(pick.end, start) : undefined;
    if (gap === undefined) return false;
    // Both of these list several options: "B\nC", and "B) 12 or C) 14".
    const isBare =
      end === start + 1 && /^[\s).*(-]*$/.test(gap) && /^[).]? *(?:\r?\n|$|[A-Z]\.)/.test(text.slice(end, end + 5));
    const isNextItem =
      isLetter &&
      options.join() > pick.options.join() &&
      /^[).] [^\n.]+(?:\n[ *-]*| and | or )\(?$/.test(gap) &&
      /^[).] (?!is\b)/.test(text.slice(start + 1, start + 6));
    return isBare || isNextItem || ALTERNATIVE().test(gap);
  };
  return optionsOf([pick, ...claims.filter(isOffered)]);
}

/** The text says that it cannot choose. */
const UNDECIDED = pattern(
  raw`${NOT} (?:\w+ )?(?:know|sure|certain|tell|say|determined?|decide|answer|choose|enough|possible to)\b|
  \b(?:unsure|unclear|unable to|no idea|impossible to|hard to (?:say|tell)|it depends|none of (?:the|these|them))\b|weiß (?:es )?nicht|ne sais pas|no sé|不知道|无法|わかりません`,
);
/** Words of a sentence that sums up, or gives the writer's own pick. */
const CONCLUSION = /\b(?:so|therefore|thus|hence|overall|final(?:ly)?|best|but|however|I)\b|所以|因此|故|综上/i;
const CONCLUDES = pattern(
  raw`(?:${anyWord("so|therefore|thus|hence|overall|in short|in summary|in conclusion|well|also|donc|所以|因此|故")},?|^)${FILLER}$`,
);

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

  const leading = standing.filter((claim) => leadsLine(text, claim));
  const isEcho = optionsOf(claims.filter((claim) => leadsLine(text, claim))).length > 1;
  const isListed = (claim: Claim | undefined): boolean => isEcho && followsListItem(text, claim, claims);
  const opening = opensWithClaim(reading) && leading[0] === claims[0] && !isListed(leading[1]) ? leading[0] : undefined;
  const closing = standing.findLast(
    (claim) => closesText(text, claim) && !isListed(claim) && !followsBareOption(text, claim, standing),
  );
  if (closing) return closing.options;

  const picked = standing.filter(({ stance }) => stance === "picked");
  const last = picked.at(-1);
  // A conclusion overrules what was said on the way to it. Without one, all picks count.
  if (last && CONCLUSION.test(sentenceBefore(text, last.start))) return withAlternatives(last, reading);
  const firm = opening ? [opening, ...picked] : picked;
  if (firm.length > 0) return [...new Set(firm.flatMap((claim) => withAlternatives(claim, reading)))];

  if (UNDECIDED().test(text) || stopsAtFirstOption(reading)) return [];
  const bold = standing.filter(({ start }) => isBoldAt(reading, start));
  if (bold.length > 0) return optionsOf(bold);
  if (isEcho) return leading.length > 1 ? optionsOf(leading) : [];
  // An option that is only spoken of is not picked, but it makes another one doubtful.
  const isPicked = (claim: Claim): boolean => leading.includes(claim) || isStated(text, claim);
  return standing.some(isPicked) ? optionsOf(standing.filter((claim) => isPicked(claim) || !claim.isLetter)) : [];
}

const ANNOUNCES_REVIEW =
  /\b(?:let's|let me|let us|I'll|I will) (?:go through|look at|analy[sz]e|evaluate|examine|consider|review) (?:each|them|all|the (?:options|choices))/i;

/** The text sets out to review the options, and is cut off before the second. */
function stopsAtFirstOption({ text, claims }: Reading): boolean {
  const [first] = claims;
  if (!first || optionsOf(claims).join() !== "A") return false;
  return ANNOUNCES_REVIEW.test(text.slice(0, first.start)) && /\S+ \S+ \S/.test(text.slice(first.end));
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
    /^(?!\) is )(?: *(?:[^\p{L}\d\s]|\r?\n|$)| (?:because|since|it|I|sentiment)\b|です|입니다)/u.test(
      text.slice(end, end + 12),
    )
  );
}

function sentenceBefore(text: string, index: number): string {
  return lineBefore(text, index)
    .split(/[.!?] |。/)
    .at(-1) as string;
}

/** The text ends with the option, as a sentence by itself or after "so". */
function closesText(text: string, { start, end }: Claim): boolean {
  return (
    text.length - end < 12 && /^[\s)\]"'.!。]*$/.test(text.slice(end)) && CONCLUDES().test(sentenceBefore(text, start))
  );
}

/** What comes before an option that is said to be the case. */
const STATES = pattern(
  raw`(?:${anyWord(`it|is|are|was|be|as|about|seems?|sounds|looks(?: like)?|appears|has|expresses|conveys|shows|indicates|more|under|think|
  guess|probably|gives|get|equals|ist|est|es|é|è|это|是|为|属于|は`)}|'s|[:=≈]|\bnot [^.,;]{1,24} but)${FILLER}$`,
);

/** The sentence says that something is this option, as in "The review is negative" and "Paris is the capital". */
function isStated(text: string, { start, end, isLetter }: Claim): boolean {
  const after = text.slice(end, end + 14);
  const followsVerb = STATES().test(lineBefore(text, start).slice(-40));
  if (!isLetter && !/\d/.test(text.slice(start, end)))
    return followsVerb || /^ (?:is|was|has been) the |^です|^입니다/.test(after);
  // A letter or a number in mid-sentence may be a variable, or a step of the working.
  const hasOwnText = isLetter && end > start + 1 && /^[).]/.test(text.charAt(start + 1));
  return (
    hasOwnText ||
    (followsVerb && /^(?:\)|です|[.!。,]|\s*$)/.test(after)) ||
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

/** Whether a claim is the last of a row of bare options, as in "A. B. C.". */
function followsBareOption(text: string, claim: Claim, claims: Claim[]): boolean {
  const previous = claims[claims.indexOf(claim) - 1];
  return (
    previous?.stance === "named" &&
    previous.end === previous.start + 1 &&
    /^[\s.]+$/.test(text.slice(previous.end, claim.start))
  );
}

/** After "Actually, …", a new pick replaces the old one, and a rejection of the old one leaves none. */
function afterCorrection(picks: string[], correction: Reading): string[] {
  const replacement = prosePicks(correction);
  const isFirm = correction.claims.some(
    (claim) => claim.stance === "picked" || claim.isLetter || leadsLine(correction.text, claim),
  );
  if (replacement.length > 0 && isFirm) return replacement;
  if (UNDECIDED().test(correction.text)) return [];
  const rejected = optionsOf(correction.claims.filter(({ stance }) => stance === "rejected"));
  return picks.filter((option) => !rejected.includes(option));
}

function optionsOf(claims: Claim[]): string[] {
  return [...new Set(claims.flatMap(({ options }) => options))];
}
