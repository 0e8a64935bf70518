"""The words that join, open and negate commands, in each language. A phrase's words are joined by underscores."""

from bitintent.models.tagger.layout import CONTRASTS, DEPENDS, EXCLUDES, FOLLOWS, JOINS, NEGATES, OPENS, POLITE, VERB

# Verbs such as "remind" and "say" are under OPENS, not VERB, since a command after them may only be quoted.
_ENGLISH_VERBS = """
    accept activate add adjust answer archive arm begin block boil book boost brew brighten bring browse buy
    calculate call cancel change charge check choose clean clear close connect continue convert cook cool copy create
    cut deactivate decline decrease delete dial dim disable disarm disconnect display download draw drive drop edit
    empty enable end enter erase exit feed fetch fill find finish flash fly follow forward get give go hang heat hide
    hold include increase insert install join keep kill launch leave lift list listen load locate lock log look lower
    make mark move mute navigate open order park paste pause pay pick place play plug post power preheat prepare press
    print pull push put quit raise rate read reboot record reduce refresh reject release reload remove rename repeat
    replay reply reserve reset restart restore resume return rewind ring rotate run save scan schedule scroll search
    secure select send set share show shuffle shut silence skip slow snooze speed start stop stream submit switch take
    track transfer translate turn undo unlock unmute unplug update upload use vacuum view wake warm wash water zoom
"""

GRAMMAR: dict[str, dict[int, str]] = {
    "en": {
        JOINS: "and plus",
        FOLLOWS: "then also after_that afterwards",
        CONTRASTS: "but",
        EXCLUDES: "except but_not and_not apart_from other_than instead_of",
        NEGATES: "not no nor neither without cant cannot wont didnt doesnt shouldnt wouldnt couldnt mustnt",
        NEGATES | OPENS: "dont do_not never avoid no_need",
        VERB: _ENGLISH_VERBS,
        OPENS: """what whats how hows when where wheres who whos which why is_it is_there is_the are_there will_it
            will_there remind tell ask say write text email message note help let lets i_want i_need id_like i_would
            i_wish i_give""",
        POLITE: "please kindly just now can_you could_you would_you will_you",
        DEPENDS: """the a an my our your his her their its this that these those some all any me us him them it i we
            in on at to of for from with by off up down out as one two three four five""",
    },
    "de": {
        JOINS: "und",
        FOLLOWS: "dann danach außerdem anschließend",
        CONTRASTS: "aber sondern",
        EXCLUDES: "außer aber_nicht statt",
        NEGATES: "nicht nie niemals kein keine keinen ohne",
        VERB: """mach mache schalte schalt stell stelle spiel spiele öffne schließe schließ starte stoppe zeig zeige
            dimme""",
        OPENS: "wie was wann wo wer erinnere sag",
        POLITE: "bitte kannst_du",
        DEPENDS: "der die das den dem ein eine einen mein meine im in auf für mit von zu ich",
    },
    "fr": {
        JOINS: "et",
        FOLLOWS: "puis ensuite",
        CONTRASTS: "mais",
        EXCLUDES: "sauf mais_pas",
        NEGATES: "ne pas jamais sans",
        VERB: "allume éteins mets joue ouvre ferme lance arrête baisse monte règle verrouille ajoute montre",
        OPENS: "quel quelle quand où comment rappelle dis",
        POLITE: "peux_tu",
        DEPENDS: "le la les un une des du de mon ma mes dans pour avec sur au je",
    },
    "es": {
        JOINS: "y",
        FOLLOWS: "luego también",
        CONTRASTS: "pero sino",
        EXCLUDES: "excepto salvo pero_no",
        NEGATES: "no nunca ni sin",
        VERB: "enciende apaga pon reproduce abre cierra sube baja añade muestra bloquea ajusta",
        OPENS: "qué cuál cuándo dónde cómo recuérdame dime",
        POLITE: "por_favor puedes",
        DEPENDS: "el la los las un una mi mis en de del al para con por que media medio cuarto",
    },
    "it": {
        JOINS: "e ed",
        FOLLOWS: "poi",
        CONTRASTS: "ma",
        EXCLUDES: "tranne eccetto ma_non",
        NEGATES: "non mai senza",
        VERB: "accendi spegni metti riproduci apri chiudi alza abbassa imposta aggiungi",
        POLITE: "per_favore puoi",
        DEPENDS: "il lo la gli le un una di del della nel nella per con che mezzo mezza",
    },
    "pt": {
        JOINS: "e",
        FOLLOWS: "depois também",
        CONTRASTS: "mas",
        EXCLUDES: "exceto mas_não",
        NEGATES: "não nunca nem sem",
        VERB: "liga ligue desliga desligue acende apaga toca toque abre abra fecha feche aumenta diminui",
        POLITE: "por_favor",
        DEPENDS: "o os as um uma meu minha da das dos na em para com que meia",
    },
    "nl": {
        JOINS: "en",
        FOLLOWS: "daarna vervolgens",
        CONTRASTS: "maar",
        EXCLUDES: "behalve maar_niet",
        NEGATES: "niet nooit geen zonder",
        VERB: "doe zet speel sluit schakel",
        POLITE: "alsjeblieft kun_je",
        DEPENDS: "de het een mijn van voor met naar op ik",
    },
    "ru": {
        JOINS: "и",
        FOLLOWS: "потом затем а_потом а_затем",
        CONTRASTS: "но",
        EXCLUDES: "кроме но_не",
        NEGATES: "не никогда нельзя без",
        VERB: "включи выключи поставь открой закрой сделай покажи установи добавь найди",
        POLITE: "пожалуйста",
        DEPENDS: "в на с для по к мне мой",
    },
    "tr": {
        JOINS: "ve",
        FOLLOWS: "ardından",
        CONTRASTS: "ama fakat",
        NEGATES: "değil sakın asla",
        POLITE: "lütfen",
        DEPENDS: "bir bu için ile mi mı",
    },
    "zh": {
        JOINS: "并 並 再",
        FOLLOWS: "然后 然後 并且 並且 接着 接著",
        CONTRASTS: "但是",
        EXCLUDES: "除了",
        NEGATES: "不要 别 別 不用",
        VERB: "打开 打開 关闭 關閉 关掉 關掉 播放 设置 設定 把",
        POLITE: "请 請 帮我 幫我",
        DEPENDS: "的 我 了",
    },
    "ja": {
        FOLLOWS: "そして それから",
        CONTRASTS: "でも",
        NEGATES: "ないで ません",
        DEPENDS: "の を に は が て",
    },
}
