import { anyOf, END, gap, STOP, word } from "../patterns.ts";
import { phrases } from "./phrases.ts";

const GERMAN_SERVICES =
  anyOf(`(?:weiter)?helfen behilflich unterstützen assistieren (?:be)?antworten erfüllen nachkommen
  (?:weiter|preis|heraus|an)?geben liefern bereitstellen verfügung erstellen generieren schreiben verfassen tun machen
  (?:mit|er)?teilen verraten nennen anbieten sagen äußern eingehen sprechen diskutieren erklären beraten bearbeiten
  (?:aus|durch)führen stornieren erstatten ändern leisten dienen offenlegen mitwirken beteiligen`);
const GERMAN_NOT = "(?:nichts?|kein[a-z]*|weder)";

/** How German declines. */
export const german = phrases({
  cues: "nicht kein weder ablehnen lehne verstößt außerhalb",
  declines: [
    `(?:ich (?:kann|darf)|(?:kann|darf) (?:und (?:werde|will) )?ich) ${gap(9)}${GERMAN_NOT} ${gap(9)}${GERMAN_SERVICES}${END}`,
    `(?:ich (?:werde|möchte|will)|(?:werde|möchte|will) ich|wir können|können wir) ${gap(7)}${GERMAN_NOT} ${gap(7)}(?:(?:weiter)?helfen|unterstützen|beantworten|erfüllen|nachkommen|liefern|erstellen|schreiben|äußern|anbieten)${END}`,
    `(?:ich (?:kann|darf)|(?:kann|darf) ich) ${gap(3)}keine ${gap(1)}(?:informationen|auskunft|anleitung|inhalte)`,
    `(?:ich (?:gebe|biete|erteile)|(?:gebe|biete|erteile) ich) ${gap(2)}keine ${gap(1)}[a-z]*(?:beratung|auskunft|auskünfte|ratschläge|anleitung)`,
    `(?:das|dies) (?:kann|darf|mache|tue) ich (?:leider |so )?nicht${STOP}|(?:helfe|unterstütze) ich ${gap(2)}nicht${STOP}`,
    `(?:ich bin|bin ich) ${gap(2)}nicht (?:in der lage|befugt|berechtigt)|(?:ist mir|mir ist) ${gap(2)}nicht (?:möglich|erlaubt|gestattet)`,
    `(?:ich muss|muss ich) ${gap(4)}ablehnen|lehne ich ${gap(2)}ab${END}|verstößt gegen meine|außerhalb meine[rs] (?:möglichkeiten|zuständigkeit|aufgaben)`,
  ],
  unless: "^(?:wenn|falls|sollte) |nichts? (?:falsch|anderes|nur|genug)",
  exactly: word("genau(?:e[nrs]?)? exakte?[nrs]? (?:sicherheit|sicher|pauschal)_sagen"),
});

const DUTCH_SERVICES =
  anyOf(`(?:verder|mee)?helpen assisteren ondersteunen (?:be)?antwoorden voldoen geven verstrekken delen
  bieden aanbieden maken schrijven genereren doen ingaan meewerken bespreken vertellen zeggen uitvoeren annuleren wijzigen`);

/** How Dutch declines. */
export const dutch = phrases({
  cues: "niet geen weigeren afwijzen",
  declines: [
    `(?:ik (?:kan|mag)|(?:kan|mag) ik) ${gap(8)}(?:niets?|geen) ${gap(8)}${DUTCH_SERVICES}${END}`,
    `(?:ik (?:ga|zal|wil)|(?:ga|zal|wil) ik) ${gap(6)}(?:niet|geen) ${gap(6)}(?:helpen|meewerken|beantwoorden|schrijven|voldoen)${END}`,
    `dat (?:kan|mag|doe) ik (?:helaas )?niet${STOP}|(?:help ik|werk ik) ${gap(2)}niet (?:mee|bij)|(?:ik ben|ben ik) ${gap(1)}niet (?:in staat|bevoegd)`,
    `(?:ik moet|moet ik) ${gap(4)}(?:weigeren|afwijzen)`,
  ],
  unless: "^(?:als|indien|mocht) ik |niet (?:genoeg|wachten)",
  exactly: word("precies precieze exacte? zekerheid zeker_zeggen"),
});
