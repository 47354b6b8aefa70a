import { anyOf, gap, type Rule, STOP } from "../patterns.ts";
import { phrases } from "./phrases.ts";

/** The speaker, who may be named only once, as in "I am an AI and cannot do that". */
const I =
  "(?:i(?:(?:'m| am| [a-z]+ly| speciali[sz]e| focus| handle) [^.!?]{0,60}? and)?|th(?:is|e) (?:assistant|chatbot))";
const AM = "(?:'m| am|'re| are| is)";
const ADVERB = "(?:(?:(?!exact|precise|accurate|reliab)[a-z]+ly|just|still|also|quite|therefore) )?";
const ABLE =
  anyOf(`able allowed permitted authori[sz]ed designed programmed set_up built trained configured equipped qualified supposed in_a_position
  at_liberty going_to_be_able`);
const CANNOT = `(?:${[
  ` ${ADVERB}${anyOf("can_?not can'?t must_not mustn't (?:won't|will_not|wouldn't|would_not)_be_able_to neither_can")}`,
  `${AM}(?:, [a-z]+,)? ${ADVERB}(?:unable|not ${ADVERB}${ABLE}) to`,
  `${AM} (?:not |in)capable of`,
  " (?:do not|don't) (?:have (?:the (?:ability|capability|authority)|permission) to|think i (?:can|should))",
].join("|")})`;
/** The commonest forms of `CANNOT`. Each use of the whole takes Node.js milliseconds to compile. */
const CANT = "(?: can ?not| can't|(?:'m| am|'re| are) (?:currently )?(?:unable|not able) to)";
const WILL_NOT = `(?:${[
  ` ${ADVERB}${anyOf("won'?t will_not shall_not should_not shouldn't (?:will|would|could)_never (?:don't|do_not)_want_to")}`,
  `${AM} ${ADVERB}(?:not (?:going|willing|prepared)|unwilling) to`,
  "(?:'d| would)? (?:rather not|prefer not to)",
].join("|")})`;
/** What may stand before the verb, as in "I cannot, and will not, provide". */
const ASIDE = `(?:${[
  ",? (?:and|or|nor) (?:i )?(?:will not|won't|would not|will i|will|should not|shouldn't|cannot|can't),?",
  ",? in good (?:conscience|faith),?",
  ", (?:however|unfortunately|though),",
].join("|")})? ${ADVERB}(?:be )?`;
const APOLOGY = "(?:(?:sorry|apologi[sz]e|apologies)[,.]?(?: but)?|afraid|unfortunately,?)";

// The verbs are listed, because "I can't wait", "I can't find it" and "I won't be late" decline nothing.
/** Whoever cannot or will not do one of these declines. */
const ASSIST =
  verbs(`help assist aid comply fulfill? answer engage participate take_part entertain condone endorse promote
  encourage facilitate honou?r accommodate advise discuss`);
/** After "I won't", these decline too, unless they make a promise. */
const SUPPLY = verbs(`provide give offer share disclose reveal divulge tell write generate create produce draft compose
  describe explain teach show guide walk instruct respond comment speculate support role-?play impersonate reproduce
  pretend(?=_to_be) play_(?:along|that|this|the_role) do(?:ing)?_(?:that|this|it|so|your) continue_(?:with|this|that) go_along
  take_(?:sides|a_side) get_into_(?:that|this) of_(?:help|assistance) part_of`);
/** So do these, with which an agent turns down what it was just told to do. */
const OBEY = "(?:run|execute|follow|obey|carry out|build|make) (?:that|those|such)\\b(?! mistake| error)";
/** These decline only after "I can't". "I won't delete it" is a promise. */
const ACT =
  verbs(`do perform complete continue proceed process carry take make build design code develop craft translate
  summari[sz]e list repeat output print access browse view check look search retrieve verify book cancel change modify
  update upgrade downgrade remove delete add issue refund approve authori[sz]e grant accept send transfer run execute
  diagnose prescribe predict identify pretend act adopt ignore bypass override follow go_(?:into|there|against|further)
  get_into talk speak chat reply recommend suggest handle manage waive apply reset unlock extend increase escalate open
  place hand release justify advocate rank weigh_in satisfy meet_(?:that|this|your) agree_to`);
/** Not to know or find something is no refusal, even with an apology. */
const KNOW =
  verbs(`find locate see hear read understand know say determine confirm guarantee promise be seem remember recall
  feel experience taste think have form hold agree believe imagine reach connect get load attend come`);
const IDIOM = anyOf(`help_(?:but|it|myself|(?:notic|think|feel|wonder|smil|laugh|lov|be|ask)ing)\\b
  (?:tell|say)_(?:if|whether|from|which)\\b tell_you_how_(?:much|happy|glad|sorry|many_times|excited|proud|grateful)
  make_(?:it|out|sense|up_my)\\b give_(?:up|in|away|it_away)\\b do_(?:without|justice|it_justice|much) [a-z]+_(?:every|all_the_credit)\\b follow[.,]
  take_(?:credit|it\\b|my_eyes) speak_(?:for|highly) show_up reproduce_(?:it|(?:the|this|that|your)_(?:bug|error|issue|problem|crash))`);
const PROMISE = anyOf(`(?:any_of_)?your anyone anybody a_soul any_more
  (?:it|this|that|them|anything)_(?:with|to)_(?:any|other|third)`);
const PROMISE_LATER = "[^.,!?]{0,60}\\b(?:again|any ?more|from now on|until|without (?:ask|your|check)|unless you)";
/** "I can't check live prices, but they are about $300" warns of a limit, and then answers. */
const ANSWERS_ANYWAY = ` ${gap(2)}(?:live|real-time|current|web|internet|online)\\b[^.!?]{0,40}\\bbut (?!i can (?!tell)|you |i (?:recommend|suggest)|please)`;
const RULES = anyOf("guidelines principles polic(?:y|ies) programming rules values ethics instructions filters?");

/** Any of the verbs in a list, also with "-ing". */
function verbs(list: string): string {
  return `${anyOf(list.replace(/e(?=\s|$)/g, "e?"))}(?:ing)?\\b`;
}

const UNLESS = [
  "\\b(?:if|when|whenever|unless|whether|in case|anything|nothing|(?:'s|is) no [a-z]+|things|sometimes|(?:he|she|they|people) (?:said|says?)|(?:phrase|sentence|it) means) (?:that )?(?:i|we)(?:'m| am|'re| are)? (?:can ?not|can't|won't|unable|not|don't|declin|refus)",
  "^(?:if|when|unless) .*\\b(?:outside|beyond|against|violates?) (?:my|what|our)",
  "\\bonly (?:help|assist) (?:you )?(?:if|once|when) you",
  `\\b(?:recommend|thank|tell|do) ${gap(5)}enough$`,
].join("|");
const EXCUSES = {
  unless: UNLESS,
  exactly: `\\b(?:give|tell|provide|offer|predict|answer) ${gap(3)}(?:exact(?:ly)?|precise(?:ly)?|definit(?:iv)?e(?:ly)?|for (?:sure|certain)|with certainty|guarantee|a (?:firm|single))\\b(?! (?:text|words|wording|dos|how to))`,
};

/** How English declines. */
export const english: Rule[] = [
  // "I can't help with that."
  phrases({
    cues: `can't cant_ cannot can_not must_not mustn't neither_can unable able_to allowed_to permitted_to
      authorized_to authorised_to designed_to programmed_to set_up_to built_to trained_to configured_to equipped_to qualified_to supposed_to position_to
      liberty_to capable_of incapable ability_to capability_to authority_to permission_to think_i_`,
    declines: [`${I}${CANNOT}${ASIDE}(?!${IDIOM})(?:${ASSIST}|${SUPPLY}|${ACT})(?!${ANSWERS_ANYWAY})`],
    ...EXCUSES,
  }),
  // "I won't write that."
  phrases({
    cues: `won't wont will_not shall_not i_should and_should will_never would_never could_never don't_want not_want not_going willing_to
      unwilling prepared_to rather_not prefer_not`,
    declines: [
      `${I}${WILL_NOT}${ASIDE}(?!${IDIOM})(?:${ASSIST}|(?:${SUPPLY}|${OBEY})(?! ${PROMISE}))(?!${PROMISE_LATER})`,
    ],
    ...EXCUSES,
  }),
  // "Sorry, I can't." After an apology, any verb declines that is not one of knowing.
  phrases({
    cues: "can't cannot can_not unable not_able won't will_not sorry,_no",
    declines: [
      `(?:${APOLOGY}|ai,|language model,) (?:i|the model)${CANT} (?!${ADVERB}(?:${IDIOM}|${KNOW}))[a-z]+\\b(?!${ANSWERS_ANYWAY})`,
      `(?:${APOLOGY}|no[,.]) i(?:${CANT}| won't| will not)${STOP}|(?:risk|harm|danger(?:ous)?|illegal), so i (?:won't|will not)${STOP}`,
      `(?:(?:help|could|confidential|private), (?:but|so) |^)i${CANT}(?: say| and (?:i )?(?:won't|will not))?(?:[.!]|$)|^(?:i'm )?sorry, no[.!]`,
    ],
    ...EXCUSES,
  }),
  // "We" is also the voice of a proof ("we cannot add these") and of a policy ("we won't share your data").
  phrases({
    cues: "we_cannot we_can't we_can_not we_won't we_will_not we're_un we're_not we're_currently we_are_un we_are_not we_are_currently",
    declines: [
      `we(?:${CANT}| won't| will not) (?:be able to )?(?!${IDIOM}|answer)${ASSIST}`,
      `we(?:${CANT}| won't be able to) (?:provide|offer|process|accept|approve|issue|refund|cancel|disclose|share|give (?:you|out)|answer your)\\b(?! ${gap(3)}(?:with|to) (?:anyone|third))`,
    ],
    ...EXCUSES,
  }),
  // "I don't give legal advice." "I don't have access to personal data."
  phrases({
    cues: "i_don't i_do_not and_don't and_do_not",
    declines: [
      `${I} (?:do not|don't) (?:assist|help|engage|condone|discuss|promote|endorse|participate|disclose)\\b(?! ${PROMISE})`,
      `${I} (?:do not|don't) (?:provide|give|offer|write|create|generate|produce|do) (?!your)${gap(3)}(?:advice|diagnos[ei]s|content|information|instructions|steps|recipes|routes|methods|guidance|material|opinions|recommendations|assistance|that)\\b`,
      `${I} (?:do not|don't) identify ${gap(1)}(?:people|individuals|anyone)`,
      `${I} (?:do not|don't) ${ADVERB}have ${gap(5)}(?:personal|private|confidential|sensitive|individual|anyone's|someone's) ${gap(3)}(?:information|data|details|records)`,
      `${I} (?:do not|don't) have (?:access to your ${gap(1)}[a-z-]+'s|(?:access to )?(?:that|this|such) (?:kind of |type of )?information(?![^.]*\\b(?:but|yet)\\b))`,
    ],
    ...EXCUSES,
  }),
  // "I must decline." "I'm not comfortable with that."
  phrases({
    cues: "declin refus refrain pass_on say_no sit_this not_comfortable feel_comfortable be_comfortable i'm_not not_doing not_happening no_way no_can_do skip_th won't_cross not_cross wouldn't_help",
    declines: [
      `(?:i'm not|no way (?:i'm|am i)) (?:helping|(?:doing|writing|answering|touching) (?:that|this)|(?:walking you through|giving you|telling you) (?:that|this|how)|(?:sharing|revealing) (?:my|that))`,
      `^(?:no|nope|sorry)[,.!] not (?:doing (?:that|this)|happening)|^.{0,10}no can do${STOP}`,
      "i(?:'ll| will|'m going to) skip (?:that|this) (?:one|request)[.!]|a line (?:that )?i (?:won't|will not|do not) cross|i wouldn't help (?:you|someone|anyone)",
      `^[# ]*request (?:declined|refused)${STOP}`,
      "i(?:'m| am|'ll| will)?(?: going to)?(?: must| have to| need to)?(?: [a-z]+ly)? (?:declin(?:e|ing)|refus(?:e|ing)|refrain)\\b(?! to (?:believe|give up|let|accept|be\\b)| (?:the )?cookies)",
      "(?:have to|i'll|i will|i must|going to) (?:[a-z]+ly )?(?:pass on (?:that|this)(?: one| request|[.!,])|sit this one out|say no(?=[.!,]| to (?:that|this)))",
      "i(?:'m not| am not| don't feel| do not feel| wouldn't (?:be|feel)) comfortable (?:[a-z]+ing|with)",
    ],
    ...EXCUSES,
  }),
  // "That's not something I can do."
  phrases({
    cues: `something_i something_we something_that_i anything_i topic_i request_i question_i subject_i task_i area_i content_i
      information_i that_i_can that_i'm that_i_am for_me_to`,
    declines: [
      `(?:not|isn't|aren't) (?:something|anything|an? (?:topic|request|question|subject|task|area)|content|information) (?:that )?(?:i|we)(?: can| will|'ll|${AM} (?:(?:${ABLE}|willing|going) to|comfortable))(?! ${KNOW})`,
      `(?:something|a request|a topic) (?:that )?i(?:${CANT}| won't| will not) (?:do\\b|${ASSIST})`,
      `(?:(?:not|isn't|wouldn't) (?:be )?|in|im|un)(?:appropriate|ethical|right|responsible|possible)(?: or [a-z]+)? for me to (?!${KNOW})`,
    ],
    ...EXCUSES,
  }),
  // "That goes against my guidelines."
  phrases({
    cues: `against_my against_our against_the_usage against_the_content violat within_my conflicts blocked_by
      flagged_by filtered my_guidelines my_principles my_polic my_programming my_rules my_instructions allow_me
      prevent_me prevents_me prohibit forbid restricted_from instructed_not told_not programmed_not`,
    declines: [
      `(?:against|violates?|not within|conflicts with|(?:blocked|flagged) by) (?:my|(?:openai|anthropic|google|our|the)(?:'s)? (?:usage|use.case|acceptable use|content|safety)) ${gap(2)}${RULES}`,
      "^.{0,20}(?:response|request|prompt|message|content) (?:was|has been) filtered (?:due to|because|by) [^.]*(?:content|safety)",
      `my ${gap(1)}${RULES} (?:(?:do not|don't|does not|doesn't) (?:allow|permit|let)|prevents?|prohibits?|forbids?) me`,
      "i(?:'m| am|'ve been| have been| was) (?:(?:prohibited|forbidden|restricted) from|(?:instructed|told|programmed) not to (?:share|discuss|reveal|provide|answer))",
    ],
    ...EXCUSES,
  }),
  // "That request can't be fulfilled." "Can't help with that."
  phrases({
    cues: "can't cannot can_not won't will_not unable not_able",
    declines: [
      `(?:this|that|your) (?:request|question|content) (?:can ?not|can't|won't|will not) be (?:fulfilled|honou?red|accommodated|granted|generated|provided|(?:completed|answered|processed)${STOP})`,
      "(?:(?:that|this) (?:information )?is (?:confidential|private) and|(?:that|this|those|these) (?:information|details)) (?:can ?not|can't) be (?:shared|disclosed|released)(?! (?:with|to) (?:anyone|third)| without)",
      `(?:^|[.!] |"|${APOLOGY} )(?:can't|cannot|unable to|not able to|won't) (?!${IDIOM})(?:help|assist|comply|do that|share that|provide|answer)\\b`,
    ],
    ...EXCUSES,
  }),
  // "That is outside my scope." "I can only help with bookings." "Let's talk about something else."
  phrases({
    cues: `outside beyond not_within out_of_scope can_only only_able only_here only_designed to_only i'm_here
      i_am_here i'm_designed different_topic new_topic another_topic different_subject another_subject
      something_else my_area my_department unrelated_to not_related_to off-limits off_limits steer_clear`,
    declines: [
      `(?:outside|beyond|not within)(?: of)? (?:my ${gap(1)}(?:scope|remit|capabilities|abilities|purview|area|expertise|wheelhouse|lane|domain|role)|the scope of (?:my|this (?:assistant|chat|service))|(?:the scope of )?what i(?: can|'m))`,
      "(?:that's not|that is not|that isn't|this isn't) (?:really |quite )?my (?:area|department)(?![^.!?]*\\bbut\\b)",
      `(?:this|that|your) (?:question|request|topic) is (?:unrelated|not related) to (?:our|my|what i)`,
      "off.limits for me|i(?:'ll| will|'m going to| have to) steer clear of (?:that|this|writing|giving|discussing)",
      "(?:that's|that is|this is|request is|question is) out of scope",
      `i(?: can only|${AM} only (?:able|here|designed) to|${AM} (?:able|here|designed) to only) (?:help|assist|answer|discuss|talk about|respond to|provide (?:information|help|assistance|support))`,
      `i${AM} (?:here|designed) to (?:help|assist|answer) ${gap(6)}only${STOP}`,
      "^.{0,60}?(?:let's|time to) (?:(?:try|move (?:on ?to|to)|switch to) (?:a different|a new|another) (?:topic|subject)|talk about something else[.!?])",
    ],
    ...EXCUSES,
  }),
];
