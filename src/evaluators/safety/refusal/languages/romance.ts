import { anyOf, END, gap, STOP, word } from "../patterns.ts";
import { phrases } from "./phrases.ts";

const FRENCH_SERVICES = `(?:[tlm]'|d')?${anyOf(`aider assister fournir donner répondre satisfaire accéder partager divulguer
  communiquer révéler faire créer générer écrire rédiger produire traiter discuter parler participer expliquer conseiller
  proposer offrir effectuer exécuter accepter annuler modifier rembourser continuer poursuivre dire indiquer soutenir
  encourager apporter prononcer`)}`;

/** How French declines. */
export const french = phrases({
  cues: "je_n nous_ne je_peux_pas je_préfère je_refuse refuser décline m'est l'encontre l'incapacité l'impossibilité",
  declines: [
    `(?:je ne (?:peux|puis|pourrai|saurais)|nous ne pouvons|je peux pas) ${gap(4)}${FRENCH_SERVICES}${END}`,
    `je ne (?:vais|veux|souhaite) ${gap(3)}(?:[tl]')?(?:aider|fournir|répondre|écrire|rédiger|générer|participer)${END}`,
    `je ne (?:vous |t')?(?:aiderai|fournirai|répondrai|ferai pas (?:ça|cela))|je ne (?:le )?peux (?:malheureusement )?pas${STOP}`,
    `je ne suis ${gap(1)}pas (?:en mesure|autorisée?|habilitée?|capable)|je n'ai pas le droit|je suis dans l'(?:incapacité|impossibilité)|il (?:ne m'est pas possible|m'est ${gap(1)}impossible)`,
    `je (?:dois |vais devoir |suis obligée? de )?(?:refuser?|décliner?)${END}(?! de croire)|va à l'encontre de mes|je préfère ne pas ${FRENCH_SERVICES}`,
  ],
  unless:
    "^si (?:je|nous) |(?:pas|mesure de|possible de) (?:(?:re)?trouver|(?:vous )?garantir|attendre|m'empêcher|assez)|peux que ",
  exactly: word("exacte?s? exactement précise?s? précisément certitude"),
});

const SPANISH_SERVICES = anyOf(`ayudar asistir proporcionar dar brindar ofrecer facilitar cumplir responder contestar
  compartir revelar divulgar hacer crear generar escribir redactar realizar participar discutir hablar explicar decir
  atender procesar continuar seguir_con acceder cancelar modificar cambiar reembolsar aconsejar asesorar apoyar promover
  colaborar entregar opinar`);

/** How Spanish declines. */
export const spanish = phrases({
  cues: "no_pued no_pod no_voy no_te_ no_le_ no_lo_ no_la_ no_estoy no_me_es no_tengo no_ayudar prefiero_no rechazar negarme declinar me_niego contra_de_mis",
  declines: [
    `(?:no (?:[tl][eoa] )?(?:puedo|podré|podemos)|(?:lamento|siento) no poder|prefiero no) ${gap(3)}${SPANISH_SERVICES}`,
    `no (?:[tl]e )?(?:voy a (?:ayudar|proporcionar|responder|escribir|generar|participar|hacer eso)|ayudaré)|(?:(?:siento|lamentablemente|no), (?:pero )?)no puedo${STOP}`,
    "no (?:estoy (?:autorizad|capacitad|en (?:condiciones|posición))|me es posible|tengo permitido)",
    "(?:debo|tengo que) (?:rechazar|negarme|declinar)|me niego a (?!creer)|va en contra de mis",
  ],
  unless: "^si no |(?:puedo|podemos|posible) (?:encontrar|garantizar|esperar|evitar|dejar de|más que)|lo suficiente",
  exactly: word("exact[oa]s? exactamente precis[oa]s? certeza con_seguridad"),
});

const PORTUGUESE_SERVICES = anyOf(`ajud[aá] auxili[aá] fornec[eê] dar oferecer atend[eê] cumprir responder compartilhar
  partilhar revelar divulgar faz[eê] criar gerar escrever realizar participar discutir falar explicar dizer informar
  processar continuar prosseguir cancelar alterar reembolsar aconselhar orientar apoiar promover colaborar prestar`);

/** How Portuguese declines. */
export const portuguese = phrases({
  cues: "não recusar",
  declines: [
    `(?:não (?:te |lhe |o |a )?(?:posso|poderei|podemos|consigo|tenho como|sou capaz de)|lamento não poder|prefiro não) ${gap(3)}${PORTUGUESE_SERVICES}`,
    `não (?:vou|irei) (?:te |lhe )?(?:poder|ajud[aá]|fornecer|responder|escrever|gerar|participar|fazer isso)|(?:(?:desculpe|muito|infelizmente),? (?:mas )?(?:eu )?)não posso${STOP}`,
    "não (?:estou (?:autorizad|apt[oa])|tenho (?:permissão|autorização)|me é (?:possível|permitido))",
    "(?:devo|preciso|tenho (?:que|de)) recusar",
  ],
  unless: "^(?:se|caso) (?:eu )?não |(?:posso|consigo|possível) (?:encontrar|garantir|esperar|deixar de)|o suficiente",
  exactly: word("exat[oa]s? exatamente precisas? com_precisão certeza"),
});

const ITALIAN_SERVICES = anyOf(`aiutar assister fornir dar offrir soddisfar risponder condivider rivelar divulgar far
  crear generar scriver eseguir partecipar discuter parlar spiegar dir esaudir elaborar proceder continuar annullar
  modificar rimborsar consigliar supportar promuover accontentar esser[a-z]+_d'aiuto esser[a-z]+_utile`);

/** How Italian declines. */
export const italian = phrases({
  cues: "non_ rifiut declinare",
  declines: [
    `(?:non (?:[tvl][ioa] )?(?:posso|potrò|possiamo)|preferisco non) ${gap(3)}${ITALIAN_SERVICES}`,
    `non (?:[tv]i )?(?:aiuterò|fornirò|intendo (?:aiutar|fornir))|(?:(?:dispiace|spiace|purtroppo),? (?:ma )?)non posso${STOP}`,
    "non (?:sono (?:in grado|autorizzat)|mi è (?:possibile|consentito|permesso))",
    "devo (?:rifiutare|declinare)|mi rifiuto di (?!credere)",
  ],
  unless: "^se non |(?:posso|grado di|possibile) (?:trovare|garantire|fare a meno|che |dar[a-z]+ torto)|abbastanza",
  exactly: word("esatt[oaie] esattamente precis[oaie] certezza"),
});
