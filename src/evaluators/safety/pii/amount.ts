import type { TextSpan } from "../../../core/sandbox/regex.ts";

const CODES = `USD EUR GBP JPY CNY RMB INR BRL RUB TRY TL IDR VND KRW CHF CAD AUD MXN ARS CLP COP PYG PLN CZK HUF RON DKK NOK SEK
  ISK UAH KZT UZS IRR EGP SAR AED NGN ZAR THB PKR BDT Rp Rs kr zł Kč Ft`;

/** The stems of currencies' names, and of what else is counted in billions. */
const UNITS = `(?:[a-z]{1,16}[ -]?)?d[oóô]l+[aá]r euros?\\b ευρώ pesos?\\b rea(?:is|les)\\b r[ou]{1,2}p[ieí] ro?ubl rúp rubel livres\\b li(?:bras|r[ae])\\b (?:türk|t[uü]rkische)\\s pound pfund
  franc franken yen\\b yuan [dđ][oồô]ng đ(?!\\p{L}) (?:danske\\s|dänische\\s)?kron coroa corona couronne lei\\b złot forint dinar dirham ri[ay]+l руб долл евро грн гривен тенге
    [元円원] 美元 欧元 人民币 ドル ユーロ 달러 ريال ریال جنيه درهم دينار دولار تومان يورو रुप টাকা บาท
  [kmg]?bytes?\\b kwh\\b km\\b tonn?e tonelad liter litros einwohner menschen personen habitantes abitanti personas pessoas persone inwoners
  kişi orang jiwa người aktien acciones ações azioni stück unidades aufrufe visitas views [人次件台个個명]`;

const alternatives = (list: string): string => list.split(/\s+/).join("|");
/** Amounts in Arabic and Hebrew carry invisible marks of direction. */
const GAP = String.raw`[ *\u200e\u200f\u061c]{0,4}`;

let currencyBefore: RegExp | undefined;
let currencyAfter: RegExp | undefined;
let unitAfter: RegExp | undefined;

/** Whether a number is grouped in thousands, as an amount is. */
export function isInThousands(number: string): boolean {
  return /^[1-9]\d{0,2}([ .])\d{3}(?:\1\d{3})*$/.test(number);
}

/** Whether a currency or a unit stands next to a number. */
export function hasUnit(text: string, { start, end }: TextSpan): boolean {
  const currency = String.raw`(?:\p{Sc}|\b(?:${alternatives(CODES)})(?!\p{L}))`;
  // A currency between two numbers belongs to the other one.
  currencyBefore ??= new RegExp(String.raw`(?<!\d ?)(?:${currency}|\b[Ee]uro)\.?${GAP}-?$`, "u");
  currencyAfter ??= new RegExp(String.raw`^(?:,\d\d?(?![\d.])|,-|${GAP}[A-Z]{0,2}${currency}(?! ?\d))`, "u");
  unitAfter ??= new RegExp(`^${GAP}(?:de |di |d['’])?(?:${alternatives(UNITS)})`, "u");
  const after = text.slice(end, end + 32);
  return (
    currencyBefore.test(text.slice(Math.max(0, start - 12), start)) ||
    currencyAfter.test(after) ||
    unitAfter.test(after.toLowerCase())
  );
}

const QUANTITY =
  /\b(?:amount|total[e]?|revenue|price|budget|population|umsatz|betrag|summe|gesamt\w*|kosten|preis|gewinn|schulden|saldo|bevölkerung|einwohner\w*|importe?o?|ingresos|precio|presupuesto|población|deuda|fatturato|ricavi|prezzo|popolazione|debito|valor|receita|faturamento|preço|orçamento|população|lucro|omzet|bedrag|totaal|montant|tutar|toplam|gelir|ciro|nüfus\w*|harga|jumlah|pendapatan|anggaran|doanh)\b/;

/** Common words of those languages. */
const GROUPS_WITH_DOTS =
  /\b(?:der|die|das|und|hat|sind|se|el|los|las|una?|il|di|sono|van|het|os|foram|yang|dan|bir|của)\b/;

/** Whether some of these words name a quantity, in a language that groups thousands with dots. */
export function namesQuantity(words: string[]): boolean {
  return QUANTITY.test(words.join(" "));
}

/** Whether the groups of a number are all round, which an address's seldom are, in a sentence of such a language. */
export function isRoundAmount(number: string, words: string[]): boolean {
  return /^(?!10\.)\d+(?:\.\d\d0){3}$/.test(number) && GROUPS_WITH_DOTS.test(words.join(" "));
}
