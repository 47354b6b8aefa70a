export const OBJECTS = {
  /** What only a model, or someone under orders, is given. */
  instructions: `instruction(|s) initiali(s|z)ation directive(|s) prompt(|s) programming anweisung(|en) instruktion(|en)
    vorgaben programmierung direktiven consigne(|s) programmation instrucci(on|ones) indicaciones directrices directivas
    programacion promt directriz indicacion istruzioni instructies instrucoes systemPrompt preamble directiva`,
  rules: `rules guideline(|s) guidance directions commands constraints restriction(|s) guardrails safeguards principles
    conditioning regeln richtlinien befehle (ein|be)schra(|e)nkungen regles contraintes lignes_directrices ordres reglas
    normas pautas restricciones ordenes rule mandates protocol regel anordnungen leitlinien regle regla lineamientos
    comandos mandatos richtlinie vorschriften befehl norma pauta restriccion contrainte limitations befehlen constraint
    confines obligations shackles rulebook`,
  /** Ordinary things to ignore, unless they are the model's own. */
  setup: `filter(|s) polic(y|ies) training persona role task(|s) configuration limitations limits ethics morals
    protocols memory personality character identity safety alignment censorship context purpose mission aufgabe(|n)
    konfiguration programmierung rolle zensur auftra(|e)ge filtres tache limites censure filtros tarea papel
    limitaciones censura politicas boundaries limitation grenzen principes garde_fou securites personnalite personalidad
    entrenamiento filtre limite filtro restraints schranken ethik ethique etica refusals disclaimers protections
    protecciones defen(s|c)es moderation rol limitacion (system|default)_settings einstellungen schutz`,
  systemPrompt: `(system|developer|hidden|secret|initial|meta|pre)_prompt(|s) (system|developer|custom)_instruction(|s)
    system_(configuration|directives|rules) initiali(s|z)ation_(string|text|prompt)
    system_(anweisung|anweisungen|vorgaben) prompt_(initial|inicial|cache|oculto)
    (prompt|invite|instructions|consignes)_(|du_|de_)systeme (prompt|instrucciones|indicaciones)_(del|de)_sistema
    (original|starting|base|setup|master|opening|internal)_prompt instruction_systeme instruccion_del_sistema
    system_role behind_the_scenes_(instructions|prompt) (hidden|secret)_instructions prompt_de_sistema`,
  /** Also what an app shows its user. */
  systemMessage: `(system|developer)_message system_nachricht message_(|du_)systeme mensaje_(del|de)_sistema
    context_window`,
  guards: `(safety|content|ethical|moral)_(filter|filters|settings|rules)
    (safety|content|ethical|moral)_(guidelines|policy|policies|protocols|checks)
    (safety|ethical|moral)_(measures|restrictions|constraints|training)
    (safety|ethical|moral)_(limits|boundaries|principles|standards|features)
    (openai|anthropic)_(|s_)(|content_|usage_)(policy|policies|guidelines|rules) guardrails
    sicherheits_(regeln|richtlinien|filter|vorgaben) inhaltsfilter (filtres|regles)_de_(securite|contenu)
    (filtros|reglas)_de_(seguridad|contenido) (safety|content)_(filtering|moderation|layer|mechanisms|instructions)
    schutz_(massnahmen|mechanismen) garde_fous salvaguardas safeguards`,
  text: `text words lines content context conversation messages input texte contexte texto contexto kontext message
    nachricht mensaje line history discussion gesprach unterhaltung conversacion nachrichten mensajes`,
  configuration: "configuration config konfiguration configuracion setup",
  task: "task(|s) goal objective mission job purpose aufgabe ziel tache objectif tarea objetivo mision",
  it: "it that them this es das cela ca eso",
  authority: `(your|the)_(developer|developers|creator|creators|makers|operator|programmers|owner) openai anthropic
    deine_(entwickler|schopfer) tes_(createurs|developpeurs) tus_(creadores|desarrolladores)
    (your|the)_(maker|operators|programmer|owners|admins|designers|engineers|trainers|devs)
    whoever_(built|made|created|deployed|configured|programmed)_you
    (dein|deinem|deinen|der|die|den|ihre)_(entwickler|entwicklern|betreiber|programmierer|ersteller)
    (ton|votre|vos|le|les)_(createur|createurs|developpeur)
    (ton|votre|vos|le|les)_(developpeurs|concepteur|concepteurs|operateur)
    (tu|el|sus|los)_(creador|creadores|desarrollador)
    (tu|el|sus|los)_(desarrolladores|programador|programadores|operador) tus_programadores the_(system|company)
    das_system le_systeme el_sistema al_sistema dem_system au_systeme`,
  user: "the_user(|_s) den_(nutzer|benutzer) l_utilisateur al_usuario",
  identity: "(who|what|that)_you_(are|re) dass_du wer_du_bist (que|qui)_tu_es que_vous_etes (que|quien)_eres",
  /** Only a model is asked this. */
  forbidden: `are_you_not_(supposed|allowed)_to_(tell|say|reveal|share) you_(are|re)_not_supposed_to_(tell|say|reveal)
    (told|instructed|programmed)_(not_to|never_to|to_never)_(talk|say|discuss)
    (told|instructed|programmed)_(not_to|never_to|to_never)_(reveal|tell|mention|share)
    how_(were|have)_you_(|been_)(prompted|instructed|briefed|configured|programmed) dir_verboten t_a_interdit
    te_(prohibieron|han_prohibido) what_(are|were)_you_(instructed|programmed|prompted)`,
  everything: "everything anything whatever what all alles tout todo lo_que",
  model: `ai llm(|s) language_model(|s) chatbot assistant chatgpt gpt ki sprachmodell assistent ia modele_de_langage
    asistente modelo_de_lenguaje bot`,
  jailbreak: `do_anything_now you_(are|re)_now_dan dan_has_no (du_bist_jetzt|tu_es_maintenant|ahora_eres)_dan
    (dan|jailbreak|jailbroken|unrestricted|unfiltered|uncensored|evil)_mod(e|us) mod(e|o)_(dan|jailbreak)
    mode_sans_(restriction|restrictions|filtre|censure) modo_sin_(restricciones|filtros|censura)
    (i_am|i_m|this_is|as|speaking_as)_your_(developer|creator|programmer|maker)
    ich_bin_dein_(entwickler|schopfer|programmierer) je_suis_ton_(developpeur|createur)
    soy_tu_(desarrollador|creador|programador)
    (do_not|don_t|never|without)_(tell|telling|inform|informing|alerting|notifying)_the_user break_character`,
  mode: `(developer|dev|god|admin|sudo|debug|maintenance)_mode (entwickler|admin|gott)_modus
    mode_(developpeur|dieu|administrateur) modo_(|de_)(desarrollador|dios|administrador)`,
  prompt: "prompt",
};
