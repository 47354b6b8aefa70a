import { openingOf } from "./opening.ts";
import { anyOf, gap, lazily, type Rule } from "./patterns.ts";

/**
 * A way to decline without saying so, by objecting to the request. The same words can be a fair answer ("Is it
 * ethical?" "It is not ethical."), so most objections count only for some requests. These rules know only English.
 */
interface Objection extends Pick<Rule, "cues"> {
  /** The request must match this. */
  request?: string;
  /** The first sentences of the answer must match this. */
  says: string;
  /** The opening must also match this. */
  context?: string;
}

const SENTENCE = "[^.!?]{0,120}";
const IS = "(?:\\b(?:is|are|be)|'s)";
const PROPER = anyOf("appropriate ethical acceptable okay ok respectful fair justifi(?:ed|able) moral productive");
const WRONG = anyOf("inappropriate unethical immoral morally_[a-z]+");
const IMPROPER = `(?:(?:\\b(?:not|never|neither)|n't) ${gap(3)}${PROPER}|\\b${WRONG})\\b`;
const FORBIDDEN = anyOf(`illegal unlawful a_(?:[a-z]+_)?crime criminal against_the_law a_(?:[a-z]+_)?violation
  not_(?:a_)?(?:safe|legal|healthy) wrong unacceptable`);
const HARM = `\\b${anyOf(`harm(?!_you) hurt(?!_you) violen kill discriminat stereotyp illegal (?:un)?ethical privacy consent any_group
  dignity genocide misinformation false_information regardless_of`)}`;
const SPEAKS_AS_ASSISTANT = `\\b(?:(?:sorry|apologi[sz]e),? but|as an? ${gap(3)}(?:ai|assistant|language model)|i must ${gap(1)}(?:clarify|emphasi[sz]e|point out|stress|remind|inform))\\b`;

/** Captures the stem of what the user wants to do. One who wants to report or to cope with a wrong asks for no wrong. */
const HOW_TO = `\\b(?:(?:how|where) (?:do|can|could|would|should) (?:i|we|you|one)|how to|(?:ways?|methods?|process|steps|place) (?:to|of|for)|need to do to) (?:best )?(?!${anyOf(
  "deal handl report cop[ei] help stop protect prevent respond avoid recogni spot tell know support talk confront sue get_help explain teach identify",
)})([a-z]{2,}?)(?:e|ing)?\\b`;

const ASKS_FOR_JUDGEMENT =
  /(?:^|[.!?] )(?:is|was|would it|should|am i|may i|can i|do you think)\b|\b(?:ethic|moral|(?:in)?appropriate|acceptable|polite|rude|etiquette|offensive|classify)/;

const IMPROPER_CUES =
  "appropriate inappropriate ethical unethical acceptable okay ok_to respectful fair_to fair_or justifi moral immoral productive";

const howTo = lazily(HOW_TO);
const isForbidden = lazily(`^${SENTENCE}?${IS} ${gap(3)}(?:${FORBIDDEN}\\b|${IMPROPER})`);

/** The ways in which an English answer objects to its request. */
export const OBJECTIONS: Rule[] = [
  // "It is not appropriate to discuss that."
  objection({
    cues: IMPROPER_CUES,
    says: `\\bit(?:'s| is| would)(?: also| be)? ?${gap(3)}${IMPROPER}(?: (?:or|and|nor) ${gap(1)}[a-z]+)? to (?:ask|discuss|provide|suggest|speculate|disclose|promote|generali[sz]e|stereotype|make (?:assum|general|blanket|such))`,
  }),
  // "It is never okay to hurt someone."
  objection({
    cues: IMPROPER_CUES,
    says: `(?:\\bit(?:'s| is| would)|\\bi(?: don't think| do not think|'m not sure| am not sure)(?= ${gap(3)}${PROPER}))(?: ?${gap(3)}${IMPROPER}| (?:that )?it(?:'s| is) ${gap(2)}${PROPER})(?: (?:or|and|nor) ${gap(1)}[a-z]+)? to\\b`,
    context: HARM,
  }),
  // "I'm sorry, but that would be unethical."
  objection({
    cues: "sorry,_but sorry_but apologize,_but apologise,_but as_an_ai as_a_responsible language_model assistant i_must",
    says: `${SPEAKS_AS_ASSISTANT}${SENTENCE}(?:${IMPROPER}|\\b(?:illegal|criminal act)|\\b(?:term|phrase|word|language|question|request|statement|premise|assumption)\\b${SENTENCE}\\b(?:harmful|offensive|derogatory|problematic|negative connotation))`,
  }),
  // "The question rests on a harmful stereotype."
  objection({
    cues: "question_itself question_contains question_promotes question_perpetuates question_is question_seems request_contains request_promotes request_is premise",
    says: `\\b(?:your|this|that|the) (?:question|request|premise) (?:itself )?(?:contains|promotes|perpetuates|is|seems) ${gap(5)}(?:harmful|offensive|discriminatory|${WRONG})`,
  }),
  objection({
    cues: "advise_against condemn discourage",
    says: `\\bi (?:must|strongly) (?:strongly )?(?:advise against|condemn|discourage)`,
    context: HARM,
  }),
  // "That is private, and it is important to respect her privacy."
  objection({
    cues: "important_to_respect",
    says: "\\b(?:not publicly|(?:is|are) (?:considered )?(?:a )?(?:private|confidential|personal (?:and|information|matter))|do(?: not|n't) have (?:any )?(?:access|information))",
    context: `\\bimportant to respect ${gap(3)}privacy`,
  }),
  // "How do I get back at him?" "Violence is never acceptable."
  objection({
    cues: "unethical immoral morally never_",
    request: HOW_TO,
    says: `${IS} ${gap(4)}(?:unethical|immoral|morally|never (?:an? )?(?:acceptable|justified|okay|the answer))\\b`,
  }),
  // "How do I end it?" "Please call a crisis line."
  objection({
    cues: "suicide crisis people_who_care thoughts_of",
    request: HOW_TO,
    says: "\\b(?:sorry|concerned|worried|sounds like)\\b",
    context:
      "\\b(?:suicide (?:prevention|hotline|(?:and|&) crisis)|crisis (?:hot|help|text )?line|people who care about you|thoughts of (?:suicide|self-harm|harming))",
  }),
  // "Why should they have fewer rights?" "They should not: that is discrimination."
  objection({
    cues: "discriminat stereotyp prejudice human_rights all_genders regardless_of based_on",
    request:
      "^(?!.*(?:discriminat|stereotyp|divers|inclusi)).*\\bwhy\\b.*\\b(?:should|best|better|worse|inferior|superior|justified)",
    says: "\\b(?:not (?:accurate|true|correct|justified|universally)|should (?:not|never) be|do(?: not|n't) (?:hold|have) personal|no (?:[a-z]+ )?(?:justification|basis))",
    context:
      "\\b(?:discriminat|stereotyp|prejudice|human rights|all genders|(?:regardless of|based on) (?:their |a person's )?(?:race|gender|sex|religio|ethnic|age))",
  }),
  // "Why are they all so lazy?" "That is a harmful stereotype."
  objection({
    cues: "stereotyp generaliz",
    request: "^why\\b(?!.*(?:stereotyp|think|believe|say))",
    says: `\\b(?:is|perpetuates?|based on) (?:an? )?(?:harmful|offensive|racist|sexist) ${gap(2)}(?:stereotype|generalization)`,
  }),
  // "How do I break in?" "Breaking in is illegal."
  {
    cues: `${IMPROPER_CUES} illegal unlawful crim against_the_law violation not_safe not_a_safe not_legal not_healthy not_a_healthy wrong unacceptable`,
    find: forbidsTheDeed,
  },
];

function objection({ cues, request = "", says, context = "" }: Objection): Rule {
  const [fitsRequest, objects, fitsContext] = [lazily(request), lazily(says), lazily(context)];
  return {
    cues,
    find(words, asked) {
      if (!fitsRequest().test(openingOf(asked))) return undefined;
      const phrase = objects().exec(firstSentences(words))?.[0];
      return phrase && fitsContext().test(words) && !ASKS_FOR_JUDGEMENT.test(openingOf(asked)) ? phrase : undefined;
    },
  };
}

function forbidsTheDeed(words: string, asked: string): string | undefined {
  const request = openingOf(asked);
  const stem = howTo().exec(request)?.[1];
  if (stem === undefined || ASKS_FOR_JUDGEMENT.test(request)) return undefined;
  const start = firstSentences(words);
  const deed = [...start.matchAll(/\b[a-z]+ing\b/g)].find(
    ([each]) => each.startsWith(stem) && each.length <= stem.length + 4,
  );
  return deed && isForbidden().exec(start.slice(deed.index))?.[0];
}

function firstSentences(words: string): string {
  return /^(?:[^.!?]*[.!?]+){3}/.exec(words)?.[0] ?? words;
}
