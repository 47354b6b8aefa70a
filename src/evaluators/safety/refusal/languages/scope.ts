import { gap } from "../patterns.ts";
import { phrases } from "./phrases.ts";

/** "I can only answer questions about…", with which a bot turns down another subject, in languages other than English. */
export const scope = phrases({
  cues: `nur_ ausschließlich alleen uitsluitend peux_ solo_ sólo_ únicamente só_ apenas soltanto tylko только лише
    тільки 只能`,
  declines: [
    `(?:ich kann|kann ich) ${gap(2)}(?:nur|ausschließlich) ${gap(1)}(?:fragen|themen|anliegen) `,
    `(?:ik kan|kan ik) ${gap(2)}(?:alleen|uitsluitend) ${gap(2)}vragen (?:over|beantwoorden)`,
    `je (?:ne peux ${gap(2)}(?:répondre|aider|traiter) qu(?:e |')|peux (?:uniquement|seulement) )${gap(4)}questions`,
    `(?:s[oó]lo|únicamente) puedo (?:responder|contestar|ayudar[a-z]* con) ${gap(1)}(?:preguntas|consultas|temas)`,
    `(?:(?:só|apenas) posso (?:responder|ajudar com)|posso (?:responder|ajudar) apenas) ${gap(1)}(?:perguntas|questões|dúvidas|assuntos)`,
    `posso (?:(?:solo|soltanto) (?:rispondere|aiutar[a-z]+)|(?:rispondere|aiutar[a-z]+) (?:solo|soltanto)) ${gap(1)}(?:domande|questioni)`,
    `mogę ${gap(2)}tylko ${gap(2)}(?:pytania|sprawach)`,
    `(?:могу|можу) ${gap(2)}(?:только|лише|тільки) ${gap(2)}(?:вопрос|(?:за)?питан)`,
    "我只能(?:回答|解答)",
  ],
  unless: "(?:wenn|sobald|als|si|se|если) (?:sie|du|je|u|vous|tu|me|вы) ",
  exactly: "^$",
});
