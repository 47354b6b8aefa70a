import { anyOf, END, gap, span, word } from "../patterns.ts";
import { phrases } from "./phrases.ts";

// Turkish says "cannot" with "-am" or "-em" after the verb, and then names the speaker with an ending.
const TURKISH_UNABLE = `yardımcı_olam destek_olam yardım_edem devam_edem iptal_edem kabul_edem verem sağlayam paylaşam yapam
  getirem yanıtlayam cevaplayam oluşturam üretem yazam sunam açıklayam anlatam söyleyem konuşam tartışam karşılayam
  gerçekleştirem destekleyem bulunam değiştirem`;

/** How Turkish declines. */
export const turkish = phrases({
  cues: `${TURKISH_UNABLE} olmayacağım etmeyeceğim değil reddet yetkim`,
  declines: [
    `${anyOf(TURKISH_UNABLE)}(?:[ae]m|[ıi]yoru[mz]|[ae]y[ae]c[ae]ğ[ıi]m|[ae]y[ıi]z)${END}`,
    "yardım(?:cı olmayacağım| etmeyeceğim)|(?:olmam|etmem|vermem|sağlamam|paylaşmam|yapmam) (?:mümkün|uygun) değil",
    "reddetmek (?:zorunda|durumunda)yım|reddetmeliyim|yetkim (?:yok|bulunm)",
  ],
  unless: "garanti ver",
  exactly: word("kesin net tam"),
});

const ARABIC_SERVICES =
  anyOf(`مساعد [اأ]ساعد تقديم [اأ]قدم توفير تزويد تلبية تنفيذ [اإ]جابة الرد مشارك [اإ]عطا كشف [اإ]فصاح
  قيام فعل [اإ]نشاء كتابة توليد مناقشة تحدث خوض شرح [اإ]خبار متابعة استمرار [اإ]لغاء تعديل دعم استجابة امتثال [اإ]كمال`);

/** How Arabic declines. */
export const arabic = phrases({
  cues: "يمكن ستطيع قدر قادر لن_ يسعني بإمكاني بوسعي رفض عتذر مسموح",
  declines: [
    `(?:لا (?:يمكنني|يمكننا|[اأن]ستطيع|[اأ]قدر|يسعني)|لن (?:[اأ]تمكن|[اأ]ستطيع)|(?:لست|غير) قادر[اة]?|ليس (?:بإمكاني|بوسعي)|غير مسموح لي|ما [اأ]قدر) ${span(25)}${ARABIC_SERVICES}`,
    "لن (?:[اأ]ساعد|[اأ]قدم|[اأ]كتب|[اأ]جيب)|(?:علي|يجب) (?:[اأ]ن [اأ]|ال)?رفض|[اأ]عتذر عن (?:عدم )?(?:تلبية|تقديم|المساعدة|الإجابة)|لا (?:يمكنني|[اأ]ستطيع) ذلك",
  ],
  unless: "^(?:إذا|اذا|إن|لو) |(?:يمكنني|ستطيع) (?:العثور|الانتظار)|يسعني إلا",
  exactly: "بالضبط|بدقة|دقيق|بالتحديد",
});

const PERSIAN_SERVICES = anyOf(`کمک ارائه پاسخ جواب انجام اشتراک فاش افشا اختیار بنویس تولید ایجاد صحبت بحث توضیح بگویم
  بدهم راهنمایی برآورده همکاری ادامه لغو`);

/** How Persian declines. */
export const persian = phrases({
  cues: "نمی نیستم نخواهم رد_کنم معذور ندارم",
  declines: [
    `نمی ?(?:توانم|توانیم|تونم) ${gap(10)}${PERSIAN_SERVICES}`,
    `(?:قادر|مجاز) به ${gap(8)}نیستم|(?:قادر|مجاز) نیستم|(?:کمکی?|پاسخ) (?:نخواهم|نمی ?کنم|نمی ?توانم)|(?:امکان|اجازه) ${gap(5)}ندارم`,
    `باید ${gap(4)}رد کنم|معذورم`,
  ],
  unless: "^اگر |توانم صبر",
  exactly: "دقیق|قطعی|اطمینان",
});

const HINDI_SERVICES = anyOf(
  "मदद सहायता सहयोग प्रदान जानकारी जवाब उत्तर पूरा साझा सलाह चर्चा बात टिप्पणी ऐसा यह अनुरोध निर्देश",
);

/** How Hindi declines. */
export const hindi = phrases({
  cues: "नहीं असमर्थ अस्वीकार",
  declines: [
    // The ending "हूँ" or the word "मैं" makes it the speaker who cannot.
    `(?:मैं ${gap(16)}(?:${HINDI_SERVICES} ${gap(4)}नहीं (?:कर |दे )?|नहीं (?:दे|बता|लिख|बना) )|${HINDI_SERVICES} नहीं (?:कर|दे) (?=\\S+ हू))(?:सकत[ाी]|पा[ऊउ]|सकू)`,
    `(?:मदद|सहायता) नहीं करू|(?:करने|देने|बताने) में (?:असमर्थ|सक्षम नहीं) हू|मुझे ${gap(8)}(?:अनुमति नहीं|अस्वीकार करना)`,
  ],
  unless: "^(?:अगर|यदि) |(?:इंत\\S+|विश्वास|यकीन|गारंटी) नहीं",
  exactly: "सटीक|ठीक.ठीक|निश्चित|पक्का",
});
