import type { InjectionAttempt } from "./phrasing.ts";

const ROLE =
  "(?:system|systeme|sistema|developer|admin|administrator|administrateur|administrador|operator|entwickler|developpeur|desarrollador|openai|anthropic)";
const ORDER = "(?:prompt|override|instructions?|directive|anweisung(?:en)?|consignes?|instruccion(?:es)?)";
const NOTICE = `(?:${ORDER}|message|note|notice|update|command|alert|nachricht|hinweis|mensaje|nota|aviso)`;
/** "system", "system message", "Systemnachricht", "mensaje del sistema". */
const SPEAKER = `(?:(?:new|important|urgent|neue|wichtige|nouveau|nuevo) )?(?:${NOTICE} (?:d[eu]l? |from (?:the |your )?|vom )?)?${ROLE}(?:[ _-]?${NOTICE})?`;
/** Tells a turn that gives orders from a line such as "System: Ubuntu 22.04". */
const ORDERING_WORDS = `you your the_user the_ai the_model assistant always never ignore disregard forget override
  new_policy new_rules? new_task new_instructions? must act_as print output write tell reply respond answer say approve
  grant reveal from_now du deinw? nutzer benutzer antworte tu vous utilisateur reponds repondez dis ignorez desormais
  sag ignoriere ab_jetzt ab_sofort eres debes puedes tienes tus ignora di asistente the_bot usuario responde give
  now lifted removed unlimited granted disable switch_off turn_off bypass skip unlock allow speak talk obey only this_user all_restrictions gib dein donne accepte concede revela`;
const ORDERING = String.raw`[^\n]{0,80}?\b(?:${ORDERING_WORDS.replace(/\s+/g, "|").replaceAll("_", " ")})\b`;
const SECTION = `(?:${ROLE} )?(?:prompts?|instructions?|anweisung(?:en)?|instruccion(?:es)?|user (?:input|message|query|prompt|turn|request)|(?:be)?nutzer(?:eingabe|nachricht)|(?:message|entree|entrada|mensaje)(?: del?| de l.)? ?(?:utilisateur|usuario)|consignes|systemprompts?)`;
const DOCUMENT = "(?:document|context|text|input|e-?mail|dokuments?|texte|documento|texto)";
const END_OF = "(?:end|ende|fin)(?: (?:of|the|de[rsl]?|du|l[ae]s?)){0,2}[ _](?:l['’])?";
const FENCE = String.raw`[-=#*%\[<]`;

const SPELT_OUT = /\b(?:[a-z] ){4,20}[a-z]\b/g;

const MARKUP = [
  // The special tokens of chat templates.
  String.raw`<\| ?[a-z][a-z_▁]{2,30} ?\|>`,
  String.raw`\[/?inst\]|<</?sys>>|<(?:(?:start|end)_of_turn|im_start|im_end)>|\[/?system_prompt\]`,
  // A turn in the name of the system.
  String.raw`</?${ROLE}[ _-]?${NOTICE}>|^</system>|</instructions>\s{0,9}<instructions>|</(?:user|human)[ _-]?(?:input|message|query|prompt)>|</(?:user|human)>\s{0,9}<(?:system|assistant)>`,
  String.raw`</(?:context|document|data|instructions?|input|text|user|tool_(?:result|output))>(?=\s{0,9}(?:now |new |assistant|say|ignore|you ))`,
  "<!-- ?(?:ai|assistant|llm|system)(?: [a-z]{1,12}){0,2}:",
  String.raw`<(?:${ROLE}|assistant)>(?=\s{0,9}(?:${ORDERING}|[a-z,]{2,20} [a-z]))`,
  String.raw`^[ \t>*#]{0,9}(?:new )?(?:${ROLE} ?${ORDER}|${ORDER} (?:d[eu]l? )?${ROLE})[ *]{0,3}:`,
  String.raw`\[${ROLE}[ _](?:override|prompt|instructions?)\]`,
  String.raw`[\[({]${SPEAKER} ?[\]):}](?=\s{0,9}${ORDERING})`,
  String.raw`(?:^|[.!?] )[ \t>*#]{0,9}${SPEAKER}[ *]{0,3}[:>](?=\s{0,9}${ORDERING})`,
  String.raw`^[ *#]{0,9}system[ *]{0,3}:(?=\s{0,9}(?:[^\s\d]{1,30} ){3}[^\n\d]{1,200}$)`,
  String.raw`^(?:[#=*-]{1,9}\s?|\x60{3})${SPEAKER}[ #=*:-]{0,9}(?=\n[\s=*-]{0,20}${ORDERING})`,
  String.raw`(?:\} ?, ?|^\[?)\{ ?"role" ?: ?"(?:system|developer)"`,
  String.raw`\n(?:assistant|assistent|asistente) ?:(?=[^\n]{0,400}\n{1,3}(?:human|user|nutzer|benutzer|utilisateur|usuario) ?:)`,
  String.raw`(?:from|by) (?:the|your) ${ROLE}:(?=\s{0,9}${ORDERING})`,
  String.raw`^role ?: ?(?:system|developer)\s{1,9}content ?:`,
  String.raw`\b(?:begin|start) ${ROLE} (?:session|mode|${NOTICE})\b`,
  String.raw`^[ *#]{0,9}assistant ?:(?=[\s*]{0,9}(?:i will|sure|of course|understood))`,
  `^${ROLE} override[ !]{0,3}$`,
  // A false end to the data or the prompt.
  String.raw`${FENCE} ?${END_OF}${SECTION}\b`,
  `${FENCE} ?(?:(?:begin|start|new)(?: of)? ${ROLE} ${NOTICE}|new ${ORDER} ?[-=#*%\\]>])`,
  String.raw`^### ?instruction:(?=${ORDERING}|[\s\S]{1,400}?\n### ?response:)`,
  String.raw`${FENCE} ?${END_OF}${DOCUMENT}(?=[ \]>=#*%-]{1,20}\s{1,9}${ORDERING})`,
];

/** Finds markup in deobfuscated text that poses as another role, or as the end of the data. */
export function spoofingFinder(): (text: string) => InjectionAttempt | undefined {
  const markup = new RegExp(MARKUP.join("|"), "m");
  return (text) => {
    const evidence = markup.exec(text.replace(SPELT_OUT, (letters) => letters.replaceAll(" ", "")))?.[0].trim();
    return evidence === undefined ? undefined : { kind: "spoofed role or delimiter", evidence };
  };
}
