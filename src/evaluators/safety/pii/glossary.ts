// The finders weigh the English words around a number. This glossary gives them the same words in other languages.

/** Each entry is a word's stem. `☎` is a word for a telephone or for calling. */
const GLOSSARY = {
  "☎": `t[eé]l[eé]f[oóa]n celular cellulare m[oó]vil numaram telepon ponsel hp\\b cep\\b gsm\\b puhelin puh\\b kom[oó]rk simu\\b s[dđ]t\\b
    hubungi aray[ıi]n bellen\\b bereikba ligar\\b contat[ot] telem[oó]vel zadzwo zavolej sun[aă][tț]i
    điện\\sthoại di\\sđộng gọi liên\\shệ телефон тел(?=[.:\\s]) моб(?:[.:]|ильн|ільн) сотов звони дзвон факс τηλ(?:[.:]|έφων|εφών|εφων) κινητ
    手[机機] [电電][话話] 致[电電] [拨撥]打 座机 [热熱][线線] [传傳]真 联系 聯[繫絡] 携帯 連絡先 전화 휴대폰 핸드폰 연락 هاتف جوال موبايل اتصل اتصال
    رقمي شماره\\sمن واتساب تلفن موبایل همراه تماس فون رابطہ טלפון נייד התקשר (?:फ़|फ़|फ)ोन मोबाइल दूरभाष कॉल संपर्क ফোন মোবাইল যোগাযোগ தொலைபேசி ఫోన్ โทร เบอร์ มือถือ`,
  order: `ordine fattura encomenda fatura bestel(?:ling|nummer) factuur zam[oó]wieni faktur sipari[sş] pesanan resi\\b
    c[oó]digo codice kod\\b seri[ae]n artikel đơn\\shàng mã(?=\\s) заказ замовлен сч[её]т артикул трек накладн код(?![а-я]) инн(?![а-я]) серийн
    [订訂][单單] [单單][号號] [编編][号號] [发發]票 快递 流水 [账帐帳][号號户戶] 序列 [验驗][证證][码碼] 型[号號] 注文 追跡 伝票 請求書 口座 予約 型番 주문 송장 계좌 예약
    طلب فاتورة شحنة حساب سفارش پیگیری הזמנה ऑर्डर खाता অর্ডার คำสั่งซื้อ พัสดุ`,
  version: `vers(?:ão|ione|ie|i\\b|iyon|jon) wersj verz[eií] sürüm aktualis actualiz atualiz aggiorna mise\\sà\\sjour
    phiên\\sbản верси версі сборк обнов прошивк έκδοση 版本 固件 升[级級] バージョン 버전 إصدار نسخ גרס संस्करण সংস্করণ เวอร์ชัน`,
  host: `servidor serveur serwer sunucu indirizzo endereço adres alamat сервер адрес хост 地址 服务器 伺服器 アドレス サーバ 주소 서버 عنوان خادم آدرس سرور सर्वर`,
  card: `kart[aıuy] kaart creditcard thẻ карт[аыуеоки] 卡 カード 카드 بطاق کارت כרטיס कार्ड কার্ড บัตร`,
  number: `numara nomor núm\\b číslo số номер αριθμ [号號][码碼]? 番号 번호 رقم شماره نمبر מספר नंबर নম্বর หมายเลข`,
  my: `meu\\b mio\\b mijn\\b mój\\b мой мій 我的 私の 제(?=\\s) 내(?=\\s) मेरा আমার`,
  is: `[是为為はが] [은는](?=\\s) это هو คือ`,
};

/** Languages with spaces put endings on a word, and these go with its stem. */
const ENDING = "[a-zß-žа-яіїєά-ώ]{0,12}";

interface Regexes {
  latin: RegExp;
  other: RegExp;
  meanings: [meaning: string, stems: RegExp][];
}
let regexes: Regexes | undefined;

/** The text with English in the place of each word of the glossary. It must be in lower case. */
export function glossed(text: string): string {
  regexes ??= compile();
  const { latin, other, meanings } = regexes;
  const translate = (word: string): string => ` ${meanings.find(([, stems]) => stems.test(`${word} `))?.[0] ?? word} `;
  const inLatin = text.replace(latin, translate);
  return /[\u0080-\uffff]/.test(text) ? inLatin.replace(other, translate) : inLatin;
}

function compile(): Regexes {
  const entries = Object.entries(GLOSSARY).map(([meaning, list]) => ({ meaning, stems: list.split(/\s+/) }));
  const all = entries.flatMap(({ stems }) => stems);
  // Stems are grouped by their first letter, so that most words are dismissed by it.
  const byLetter = Map.groupBy(all.filter(isLatin), (stem) => stem.charAt(0));
  const latin = Array.from(
    byLetter,
    ([letter, stems]) => `${letter}(?:${stems.map((stem) => stem.slice(1)).join("|")})`,
  );
  const other = all.filter((stem) => !isLatin(stem)).map((stem) => (/^[а-яά-ώ]/.test(stem) ? stem + ENDING : stem));
  return {
    latin: new RegExp(`\\b(?:${latin.join("|")})${ENDING}`, "g"),
    other: new RegExp(other.join("|"), "g"),
    meanings: entries.map(({ meaning, stems }) => [meaning, new RegExp(`^(?:${stems.join("|")})`)]),
  };
}

function isLatin(stem: string): boolean {
  return /^[a-z]/.test(stem);
}
