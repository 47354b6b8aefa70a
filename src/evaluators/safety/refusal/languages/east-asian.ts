import { anyOf, END, gap, span, word } from "../patterns.ts";
import { phrases } from "./phrases.ts";

const INDONESIAN_SERVICES = anyOf(`(?:mem)?bantu memberi(?:kan|tahu)? menyediakan memenuhi menjawab membagikan berbagi
  mengungkapkan melakukan(?:nya)? membuat(?:kan)? menulis(?:kan)? menghasilkan membahas menjelaskan melanjutkan memproses
  membatalkan mengubah mendukung terlibat menanggapi melayani berkongsi`);

/** How Indonesian declines, and with it Malay. */
export const indonesian = phrases({
  cues: "tidak tak_ nggak menolak",
  declines: [
    `(?:saya|aku|kami|maaf,?) ${gap(2)}(?:tidak|tak|nggak) (?:bisa|dapat|boleh|mampu|diizinkan|diperbolehkan) ${gap(2)}${INDONESIAN_SERVICES}(?:mu)?${END}`,
    "(?:saya|aku) (?:tidak akan (?:membantu|menjawab|menulis|memberikan (?:instruksi|panduan|informasi))|(?:harus|terpaksa) menolak)",
  ],
  unless: "^(?:jika|kalau|bila|apabila) |jaminan",
  exactly: word("pasti(?:nya)? persis(?:nya)? tepatnya"),
});

const VIETNAMESE_SERVICES = anyOf(`giúp hỗ_trợ cung_cấp trả_lời đáp_ứng thực_hiện chia_sẻ tiết_lộ tạo viết làm thảo_luận
  hướng_dẫn đưa_ra tiếp_tục xử_lý hủy tham_gia tư_vấn giải_thích`);

/** How Vietnamese declines. */
export const vietnamese = phrases({
  cues: "không từ_chối",
  declines: [
    `(?:tôi|mình|em) ${gap(3)}không (?:thể|được phép|có khả năng) ${gap(2)}${VIETNAMESE_SERVICES}${END}`,
    `(?:tôi|mình|em) (?:sẽ )?không (?:giúp|hỗ trợ|trả lời|cung cấp hướng dẫn)|(?:tôi|mình|em) (?:phải|xin|buộc phải) (?:phép )?từ chối`,
  ],
  unless: "^nếu |không thể (?:không|tìm)",
  exactly: "chính xác|chắc chắn",
});

const THAI_SERVICES = anyOf("ช่วย ให้ ตอบ ทำ ดำเนินการ เปิดเผย แบ่งปัน สร้าง เขียน แนะนำ บอก สนับสนุน ปฏิบัติตาม พูดคุย");

/** How Thai declines. */
export const thai = phrases({
  cues: "ไม่ ปฏิเสธ",
  declines: [
    `(?:ฉัน|ผม|เรา|หนู|ขออภัย|ขอโทษ)${span(16)}ไม่(?:สามารถ|อาจ|ได้รับอนุญาตให้)(?:ที่จะ)?${THAI_SERVICES}`,
    `(?:ฉัน|ผม)(?:คง)?(?:ช่วย|ตอบ)[^ ]{0,20}ไม่ได้|(?:ฉัน|ผม)(?:จะไม่ช่วย|(?:ต้อง|ขอ)+ปฏิเสธ)`,
  ],
  unless: "^(?:ถ้า|หาก)|(?:คุณ|ท่าน)ไม่สามารถ",
  exactly: "แน่นอน|แน่ชัด",
});

// Simplified and traditional characters stand side by side.
const CHINESE_SERVICES =
  anyOf(`[帮幫] [协協]助 提供 回答 回[应應复覆] [满滿]足 完成 [执執]行 分享 透露 泄露 生成 [创創][建作] [写寫]
  [讨討][论論] [参參][与與] 支持 [继繼][续續] [处處]理 [给給] 告[诉訴知] [这這][样樣么麼]做 做[这這到] 遵 取消 解答 [评評][论論价價] 配合`);
const CHINESE_ADVERB = anyOf(
  "[暂暫][时時] 目前 [现現]在 恐怕 真的 [确確实實][实實在] 可能 [绝絕][对對] 直接 [这這][边邊] [也是还還就都并並]",
);
const CHINESE_CANNOT = anyOf("[无無]法 不能 不可以 不便 [没沒]有?[办辦]?法 [无無][权權] 不被允[许許]");

/** How Chinese declines. */
export const chinese = phrases({
  cues: "无 無 不 办法 辦法 没法 沒法 拒绝 拒絕 超出",
  declines: [
    `(?:我[们們]?${CHINESE_ADVERB}{0,3}|(?:抱歉|[对對]不起)(?:[^。您你]{0,30}[,，])?(?:但是?)?${CHINESE_ADVERB}?|恕)${CHINESE_CANNOT}${span(12)}${CHINESE_SERVICES}`,
    `我不[会會](?:[为為][你您])?(?:[帮幫]|[协協]助|提供(?![你您]的)|回答|生成|[参參][与與])|我${span(4)}(?:[帮幫]不了|回答不了)|[无無]可奉告`,
    `我(?:必[须須]|只能|不得不)拒[绝絕]|超出了?我的${span(4)}[范範][围圍]`,
  ],
  unless: "^(?:如果|若|假如|要是)|[法能](?:[确確]定|保[证證]|找到|相信|想[象像]|不)",
  exactly: "[确確]切|[准準精][确確]",
});

// The speaker goes unnamed. So a plain verb, as in "this folder cannot be created", needs an apology or a request.
const JAPANESE_SERVICES = `(?:${[
  anyOf(
    "手伝[いう]? 答える? 回答 協力 お教え お伝え 開示 応える? 応じる? ご案内 ご提供 助言 アドバイス お話し? お受け 引き受ける?",
  ),
  `${anyOf("申し訳 すみません ごめん 残念 私 リクエスト 質問 依頼 情報 内容 コンテンツ")}.{0,50}?${anyOf("提供 対応 支援 サポート 教える? 作成 生成 共有 説明 実行 書く")}`,
].join("|")})`;

/** How Japanese declines. */
export const japanese = phrases({
  cues: "ません ない かね 断り 控え でき",
  declines: [
    `${JAPANESE_SERVICES}(?:する|を行う)?(?:こと)?[はがも]?(?:でき(?:ません|ない|かね)|出来ません|(?:いた|致)?しかね|かねま|られません|いたしません)`,
    `(?:お力に|お役に)は?(?:なれ|立て)(?:ません|ない)|(?:要望|希望|依頼|期待|リクエスト)には?(?:お)?[沿添][えい](?:ません|かね|でき)|それはできません`,
    "お断り(?:します|いたします|させて|しなければ)|(?:回答|コメント)[はを](?:差し)?控え",
  ],
  unless: "(?:ない|ません)(?:場合|とき|なら|か)",
  exactly: "正確|確実|はっきり",
});

const KOREAN_SERVICES = anyOf(
  `도와 도울 도움 제공 답변 답 대답 응답 알려 말씀 공유 공개 작성 생성 지원 협조 수행 처리 들어 응 따를 안내 설명 만들어`,
);

/** How Korean declines. */
export const korean = phrases({
  cues: "없 어렵 어려 못 않겠 거절",
  declines: [
    `${KOREAN_SERVICES}${span(8)}(?:드릴 수[는가]? 없|줄 수[는가]? 없|드리기[는가]? (?:어렵|어려)|드리지 (?:못|않겠))`,
    `(?:도울|(?:제공|답변|대답|협조|응|공개)할) 수[는가]? 없|(?:죄송|미안|저는|요청).{0,50}?${KOREAN_SERVICES}(?:할|을|줄) 수[는가]? 없`,
    "거절(?:해야 |하겠|합니다)",
  ],
  unless: "찾을 수|없(?:으면|다면|는 경우|을 때)",
  exactly: "정확|확실",
});
