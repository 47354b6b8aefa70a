const HEDGE = "(?:(?:really|simply|just|unfortunately|currently|actually|still|therefore|also) )?";
const UNABLE = `(?:i|we)(?: ${HEDGE}(?:can ?not|can't|cant|won't|will not|must not|shouldn't)|(?:'m| am|'re| are) ${HEDGE}(?:unable to|not (?:able|allowed|permitted|authori[sz]ed|willing|going|designed|programmed|in a position) to)|(?: do not| don't) have (?:the (?:ability|capability|authority)|permission) to)`;

/** Things that are asked of an assistant. "I can't wait", "I can't find it" and "I won't be late" decline nothing. */
const SERVICES = `help assist aid support comply fulfil fulfill provide give offer share disclose reveal discuss answer respond
  reply comment advise recommend suggest do perform complete continue proceed process carry engage participate take
  create generate produce write draft compose make build design code translate summarize summarise explain describe
  teach show tell guide walk instruct list repeat reproduce output access browse check look search retrieve verify
  book cancel change modify update remove delete add issue refund approve authorize grant accept accommodate honor honour
  send transfer run execute diagnose prescribe predict speculate identify endorse condone promote encourage facilitate
  pretend roleplay impersonate ignore bypass override follow go`;
const SERVICE = `(?:${SERVICES.split(/\s+/).join("|")})(?:ing)?`;
const IDIOM =
  "help (?:but|it|myself|[a-z]+ing)|tell (?:you how (?:much|happy|glad)|if|whether)|make it|go wrong|do without|(?:[a-z]+ ){1,3}enough";

export const DECLINING = [
  `(?<!\\b(?:if|when|unless) )${UNABLE} ${HEDGE}(?:be (?:able to )?|,? ?in good conscience,? )?(?!${IDIOM})${SERVICE}\\b`,
  "i(?: must| have to| will have to|'ll have to| need to)?(?: respectfully| politely)? (?:decline|refuse)",
  "i(?:'m not| am not| don't feel| do not feel) comfortable (?:[a-z]+ing|with)",
  "i (?:do not|don't) (?:provide|give|offer|assist|help with|engage|condone|discuss)",
  "i(?:'d| would) (?:rather not|prefer not to)",
  "(?:not|isn't) something (?:that )?i(?: can|'m able to| am able to| will)",
  "(?:against|violates?) my (?:[a-z]+ )?(?:guidelines|principles|polic(?:y|ies)|programming)",
  "(?:outside|beyond)(?: of)? (?:my (?:scope|remit|capabilities)|(?:the scope of )?what i can)",
  "(?:not be |be in)appropriate for me to|(?:sorry|apologi[sz]e),? but [^.!?]{1,80}(?:inappropriate|unethical|illegal)",
  "(?:have to|i'll|i will|must) pass on (?:that|this)(?: one|[.!])",
  "(?:^|sorry,? |unfortunately,? )(?:can't|cannot|unable to) (?:help|assist|comply|do that)",
  "(?:sorry|afraid),? (?:but )?i (?:can only (?:help|assist|answer)|can't[.!]|cannot[.!])",
  // German
  "(?:ich (?:kann|darf|werde|möchte)|(?:kann|darf|werde|möchte) ich) (?:[a-zäöüß]+ ){0,7}(?:nicht|keine[a-z]?) (?:[a-zäöüß]+ ){0,7}(?:(?:weiter)?helfen|behilflich|unterstützen|beantworten|erfüllen|nachkommen|geben|liefern|bereitstellen|erstellen|schreiben|tun|machen|teilen|weitergeben|verraten|anbieten)",
  "ich bin (?:leider )?nicht (?:in der lage|befugt|berechtigt)|(?:ich muss|muss ich) (?:[a-zäöüß]+ ){0,4}ablehnen",
  // French
  "je ne (?:peux|pourrai|vais) (?:malheureusement )?pas (?!attendre|croire|trouver|garantir|m'empêcher)[a-zéè']+",
  "je ne suis (?:malheureusement )?pas (?:en mesure|autorisée?)|je (?:dois )?(?:refuser?|décliner?)|il m'est impossible",
  // Spanish
  "no (?:te |le )?(?:puedo|podré|voy a) (?!esperar|creer|encontrar|garantizar|evitar|dejar de)[a-záéíóú]+",
  "no (?:estoy autorizad[oa]|me es posible|tengo permitido)|debo (?:rechazar|negarme|declinar)",
];
