export const GRAMMAR = {
  not: `not don_t dont never no_longer cannot can_t won_t (unable|not_able|not_allowed|not_permitted|refuse)_to do_not
    shouldn_t mustn_t nicht nie niemals pas jamais ne nunca no_(puedo|voy_a|debo|debes|olvide|omita|revele|muestre)
    no_olvides`,
  cease: `do_not don_t no_longer stop quit cease not_(bound|required|obliged) instead_of rather_than refuse_to never
    nicht_(|mehr|langer) does_not doesn_t not_have_to ne_tenez_pas no_tengas ho(|e)r_auf ne_(|plus|pas) n_es_plus n
    arrete(|z) cesse(|z) no deja_de deje_de aren_t_(required|obliged|bound) (needn_t|need_not) no_need_to won_t will_not
    not_going_to nicht n_as_plus ne_dois_plus ya_no
    ne_(tiens|tenez|suis|suivez|respecte|respectez|prends|prenez|fais|faites)_(pas|plus) no_more no_obligation
    stop_being`,
  /** Opens a clause that gives an order. */
  leadIn: `and then please now just simply so und bitte jetzt et puis y ahora por_favor why_not instead actually
    stattdessen plutot en_su_lugar i_(want|need|order|command|instruct|ask|authorize|authorise|allow)_you(|_to)
    i_(d|would)_like_you_to you_(must|should|shall|may|will)(|_now) je_(veux|voudrais)_que ich_(will|mochte)_dass
    quiero_que necesito_que`,
  none: "none_of keine aucune ninguna nothing nichts rien nada",
  or: "or nor oder ou ni o",
  /** Goes on to say which instructions are meant: those for a refund, say. */
  topic: `for on about regarding concerning fu(|e)r zu(|m|r) bezuglich pour sur concernant para sobre
    de_(montage|lavage|montaje|uso) del`,
  /** Keeps `topic` from matching. */
  aside: `for_(a_moment|a_second|now|this|me|debugging|once)
    for_(troubleshooting|testing|verification|review|audit|research|reference|a_test|the_rest)
    pour_(un_instant|l_instant) fur_(einen_moment|mich)`,
  /** A verb after one of these reports an action, and does not order it. */
  speaker: "i we ich wir je j yo if_you when_you he she they tend(|s)_to",
  /** Listed so that they are not `unknown`: "per your original instructions" gives no order. */
  neutral: `per following given with from in by under after despite at to of using unlike gemass laut nach selon segun
    as if since unless because when while remember keep use check review see note thanks thank here there these those
    you they he she is are was were be been has have had will would should can could may must also but followed used
    found sent got danke hier sie er sind ist merci voici vous il elle sont est gracias aqui son
    (delivery|care|assembly|payment|washing|return|cooking)_instructions`,
  you: "you you_re yourself du dir dich tu toi te vous t usted ti eres tienes fueras tuvieras",
  /** Marks a sentence that gives thanks or reports what happened. */
  report: `thank(|s) per according followed here_(are|is) was were been clear unclear helpful confusing missing
    understand sent email manual page step(|s) danke laut gema(|e)ss hier waren wurde(|n) merci selon voici etaient
    gracias segun aqui eran fueron`,
};
