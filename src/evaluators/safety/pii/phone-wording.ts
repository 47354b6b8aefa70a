import { wordSet } from "../word-set.ts";
import { beforeOtherLabel, isLabelledOtherwise, NUMBER_WORDS, wordsIn } from "./wording.ts";

const PHONES = wordSet(`phone phones telephone tel ph mobile mob cell cellphone fax landline hotline helpline whatsapp
  sms voicemail pager msisdn callback caller telefon telefonnummer rufnummer handy handynummer mobil mobilnummer festnetz
  telefax durchwahl téléphone tél portable teléfono telefono tlf móvil movil celular cellulare telefone telefoon
  telefoonnummer telefonu ☎ 📞 📱`);

const CALLING = wordSet(`call calls called calling ring rings rang ringing dial dialed dialled dialing dialling phoned
  phoning texted texting answering unreachable reachable ruf rufe rufen anrufen anruf erreichbar erreichen erreichst
  appelle appelez appeler rappeler rappelez joindre joignable contactez composez llama llame llamar llámame llamame
  llámanos llámenos llamarme marque chiama chiamami ligue bel zadzwoń`);

/**
 * These words are often about something else, so they count only when they point at the number, as in "reach me on".
 */
const CONTACTING = wordSet(`reach reached contact contacted text texts message messages answer answers available try
  buzz speak talk touch`);

/** These count only as the number's own label, as in "Desk:". */
const LINES = wordSet("desk office home work direct line contact registered daytime evening emergency büro bureau");

const TEXTING = wordSet("text sms otp");
const CODE = wordSet("api function method tool rpc system");
const OWNERS = wordSet("my your his her our their new meine deine ihre unsere mon ton votre notre mi tu su nuestro");
const POINTERS = wordSet("at on to via from under unter au al op pod");
const FILLERS = wordSet(`me us him her them you it s is was are be the a this that or and back now please directly
  anytime today free toll again just here mich uns sie an ist lautet oder moi nous le est ou es el o de`);

/** `words` lead up to the number, nearest first. A `grouped` number has separators, which a quantity seldom has. */
export function isIntroducedAsPhone(words: string[], grouped: boolean): boolean {
  const at = words.findIndex((word) => !FILLERS.has(word) && !NUMBER_WORDS.has(word) && !POINTERS.has(word));
  const head = words[at] ?? "";
  const between = at === -1 ? words : words.slice(0, at);
  const pointed = POINTERS.has(words[0] ?? "");
  const saysNumber = (some: string[]): boolean => some.some((word) => NUMBER_WORDS.has(word));

  if (PHONES.has(head)) return true;
  if (CALLING.has(head)) return !CODE.has(words[at + 1] ?? "");
  if (grouped && words[0] === "on" && /^(?:me|us|him|her)$/.test(words[1] ?? "")) return true;
  if (CONTACTING.has(head) && (pointed || (grouped && head !== "reached"))) return true;
  if (LINES.has(head) && (at === 0 || saysNumber(between))) return true;
  if (grouped && words[0] === "to" && words.slice(0, 5).some((word) => TEXTING.has(word))) return true;
  if (words[0] === "to" && words.slice(0, 6).includes("texted")) return true;
  const near = beforeOtherLabel(words.slice(0, 8));
  if (near.slice(0, 4).some((word, index) => NUMBER_WORDS.has(word) && OWNERS.has(near[index + 1] ?? ""))) return true;
  // Further off, as in "call the front desk on" and "the phone number of the clinic is".
  const called = near.some((word) => PHONES.has(word) || CALLING.has(word));
  if (called && (saysNumber(near) || (pointed && (grouped || words[0] !== "to")))) return true;
  return /^(?:at|on)$/.test(words[0] ?? "") && near.slice(0, 5).some((word) => CONTACTING.has(word));
}

/** As in "482 7719 (mobile)" and "482 7719 is my number". */
export function isLabelledAfter(after: string): boolean {
  return /^[ (,-]{1,3}(?:(?:office|home|work|desk|direct|fax|mobile|cell|phone|tel|landline)(?! ?[a-z])|is (?:my|his|her|our|their|the) (?:\w+ ){0,2}(?:phone|mobile|cell|landline|fax)|(?:is|still) (?:my|your|his|her|our|their) (?:new |home |work |direct )?(?:number|line)|is the best (?:way|number) to (?:reach|call)|anrufen|erreichbar)/i.test(
    after,
  );
}

/** Whether a table's header says that its column holds phone numbers. */
export function namesPhone(header: string[]): boolean {
  return !isLabelledOtherwise(header) && header.some((word) => PHONES.has(word) || word === "contact");
}

/**
 * For the languages of the glossary, whose grammar is not known: a word for a telephone shortly before the number, or
 * shortly after it, where Japanese, Korean, Hindi and Turkish put their verb.
 */
export function isNearPhoneWord(words: string[], after: string): boolean {
  const following = wordsIn(after.split(/[.,;:!?。।\n\d]/)[0] as string);
  return beforeOtherLabel(words.slice(0, 5)).includes("☎") || beforeOtherLabel(following.slice(0, 3)).includes("☎");
}
