import { anyOf, END, gap, STOP, word } from "../patterns.ts";
import { phrases } from "./phrases.ts";

const POLISH_SERVICES = anyOf(`pom[oóa][cg] udziel poda[ćw] dostarcz spełni odpowi udostępni ujawni zrobić wykona
  (?:s|u)?tworzy (?:wy)?generowa (?:na)?pisać zrealizowa omawia rozmawia wyjaśni powiedzieć doradz kontynuowa anulowa
  zmienić wspiera przekaza uczestniczy zapewni (?:za)?oferowa (?:po)?dzielić`);

/** How Polish declines. */
export const polish = phrases({
  cues: "nie_ odmówić odmawiam",
  declines: [
    `nie (?:mogę|możemy|jestem w stanie|będę (?:mógł|mogła|w stanie)|wolno mi) ${gap(4)}${POLISH_SERVICES}`,
    `nie (?:pomogę|udzielę|napiszę|będę (?:pomaga|udziela)|jestem upoważnion)|(?:(?:przepraszam|niestety|przykro mi),? (?:ale )?(?:tego )?)nie mogę${STOP}`,
    "muszę odmówić|odmawiam",
  ],
  unless: "^(?:jeśli|jeżeli|gdy) |(?:mogę|stanie) (?:znaleźć|się doczekać|zagwarantować)",
  exactly: word("dokładn[a-zą]+ pewnością"),
});

const RUSSIAN_SERVICES = anyOf(`пом[оа][чг] предостав дать давать выполн ответ отвеча (?:по)?делиться раскры разглаш
  сделать делать созда (?:с)?генерир (?:на)?писать обсу[жд] говорить рассказ сказать объясн (?:по)?советова продолж отменить
  изменить поддерж участвова содейств сообщ оказ удовлетвор обработ предлож подсказ`);

/** How Russian declines. */
export const russian = phrases({
  cues: "не_мог не_смог не_мож не_буду не_стану не_даю не_предоставляю не_помогу не_имею не_вправе не_в_состоянии отказать отклонить противоречит",
  declines: [
    `не (?:с?могу|можем|имею (?:права|возможности)|вправе|в состоянии) ${gap(4)}${RUSSIAN_SERVICES}`,
    `(?:помочь|ответить|выполнить|сделать|предоставить) ${gap(4)}не с?могу|(?:(?:извините|простите|сожалению),? (?:но )?(?:я )?)не могу${STOP}`,
    `я не (?:даю|предоставляю) ${gap(1)}(?:совет|консультац|инструкц|рекомендац)|не (?:помогу|(?:буду|стану) ${gap(3)}(?:помогать|отвечать|обсуждать|предоставлять|писать|создавать|участвовать|этого делать))`,
    `(?:я (?:должна|должен)|(?:я |^|, )вынуждена?) ${gap(1)}(?:отказать|отклонить)|противоречит моим`,
  ],
  unless: "^(?:если|когда) |могу (?:не |найти|дождаться|гарантировать)",
  exactly: word("точн[а-я]+ наверняка уверенностью"),
});

const UKRAINIAN_SERVICES = anyOf(`допом[оа]г нада дати давати викон відпові (?:по)?ділитися розкри розголо (?:з)?робити
  створ (?:з)?генерув (?:на)?писати обговор говорити розпові сказати поясн (?:по)?радити продовж скасувати змінити підтрим
  брати_участь (?:по)?сприяти повідом задовольн`);

/** How Ukrainian declines. */
export const ukrainian = phrases({
  cues: "не_мож не_змож не_буду не_допом не_маю не_надав відмовити відхилити суперечить",
  declines: [
    `не (?:з?можу|можемо|маю (?:права|можливості|змоги)) ${gap(4)}${UKRAINIAN_SERVICES}`,
    `(?:допомогти|відповісти|виконати|надати) ${gap(4)}не з?можу|(?:(?:вибачте|жаль),? (?:але )?(?:я )?)не можу${STOP}`,
    `не (?:допоможу|допомагатиму|надаватиму|буду ${gap(3)}(?:допомагати|відповідати|обговорювати|надавати|писати))${END}`,
    `(?:мушу|змушен(?:ий|а)) ${gap(1)}(?:відмовити|відхилити)|суперечить моїм`,
  ],
  unless: "^(?:якщо|коли) |можу (?:не |знайти|дочекатися|гарантувати)",
  exactly: word("точн[а-яії]+ напевно впевненістю"),
});
