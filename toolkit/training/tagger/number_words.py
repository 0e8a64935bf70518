"""Makes the table of words for numbers and durations, in the languages of a task's examples.

Numerals are spelled by the Unicode CLDR's rules, through unicode-rbnf.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

from bitintent.models.tagger.grammar import GRAMMAR
from bitintent.models.tagger.spec import (
    AND,
    DECIMAL_POINT,
    FILLER,
    FRACTION,
    HALF_MORE,
    MINUS,
    MULTIPLIER,
    NUMERAL,
    THOUSAND,
    UNIT,
)
from bitintent.text.words import Word, WordFinder, hash_phrase

Meaning = tuple[int, int]  # a role and an amount

_SECOND, _MINUTE, _HOUR, _DAY, _WEEK = ((UNIT, seconds) for seconds in (1, 60, 3600, 86_400, 604_800))
_HALF, _QUARTER, _AND_A_HALF = (FRACTION, 500), (FRACTION, 250), (HALF_MORE, 500)
_HUNDRED, _THOUSAND, _MILLION = ((MULTIPLIER, amount) for amount in (100, 1000, 10**6))
_AND, _POINT, _MINUS, _FILLER = ((role, 0) for role in (AND, DECIMAL_POINT, MINUS, FILLER))
_QUARTER_HOUR, _HALF_HOUR, _ONE_AND_A_HALF = (UNIT, 900), (UNIT, 1800), (NUMERAL, 1500)
_SHARED = {_SECOND: "s sec", _MINUTE: "min", _HOUR: "h", _FILLER: "% ° °c °f"}

# A phrase's words are joined by underscores. An apostrophe joins words, so "d'heure" is one.
_WORDS: dict[str, dict[Meaning, str]] = {
    "en": {
        _SECOND: "second seconds secs",
        _MINUTE: "minute minutes mins m",
        _HOUR: "hour hours hr hrs",
        _DAY: "day days",
        _WEEK: "week weeks",
        _HALF: "half",
        _QUARTER: "quarter quarters",
        _HUNDRED: "hundred",
        _THOUSAND: "thousand",
        _MILLION: "million",
        (MULTIPLIER, 12): "dozen",
        (NUMERAL, 2000): "couple",
        _AND: "and",
        _POINT: "point",
        _MINUS: "minus negative",
        _FILLER: "a an of percent per_cent degree degrees",
    },
    "de": {
        _SECOND: "sekunde sekunden",
        _MINUTE: "minute minuten",
        _HOUR: "stunde stunden std",
        _DAY: "tag tage tagen",
        _WEEK: "woche wochen",
        _QUARTER_HOUR: "viertelstunde viertelstunden",
        (UNIT, 2700): "dreiviertelstunde",
        _HALF: "halb halbe halben",
        _QUARTER: "viertel",
        (FRACTION, 750): "dreiviertel",
        _ONE_AND_A_HALF: "anderthalb eineinhalb",
        (NUMERAL, 2500): "zweieinhalb",
        (NUMERAL, 3500): "dreieinhalb",
        (NUMERAL, 4500): "viereinhalb",
        _AND_A_HALF: "einhalb",
        _HUNDRED: "hundert",
        _THOUSAND: "tausend",
        _MILLION: "million millionen",
        _AND: "und",
        _POINT: "komma",
        _MINUS: "minus",
        _FILLER: "prozent grad",
    },
    "fr": {
        _SECOND: "seconde secondes",
        _MINUTE: "minute minutes",
        _HOUR: "heure heures d'heure",
        _DAY: "jour jours",
        _WEEK: "semaine semaines",
        _HALF: "demi demie",
        _QUARTER: "quart quarts",
        _HUNDRED: "cent cents",
        _THOUSAND: "mille",
        _MILLION: "million millions",
        _AND: "et",
        _POINT: "virgule",
        _MINUS: "moins",
        _FILLER: "pour_cent pourcent pourcents degré degrés",
    },
    "es": {
        _SECOND: "segundo segundos",
        _MINUTE: "minuto minutos",
        _HOUR: "hora horas",
        _DAY: "día días",
        _WEEK: "semana semanas",
        _HALF: "medio media",
        _QUARTER: "cuarto cuartos",
        _HUNDRED: "cien ciento",
        _THOUSAND: "mil",
        _MILLION: "millón millones",
        _AND: "y",
        _POINT: "coma punto",
        _MINUS: "menos",
        _FILLER: "de por_ciento por_cien grado grados",
    },
    "it": {
        _SECOND: "secondo secondi",
        _MINUTE: "minuto minuti",
        _HOUR: "ora ore d'ora un'ora",
        _DAY: "giorno giorni",
        _WEEK: "settimana settimane",
        _HALF_HOUR: "mezz'ora",
        _HALF: "mezzo mezza",
        _QUARTER: "quarto quarti",
        _HUNDRED: "cento",
        _THOUSAND: "mille mila",
        _MILLION: "milione milioni",
        _AND: "e",
        _POINT: "virgola",
        _MINUS: "meno",
        _FILLER: "per_cento percento grado gradi",
    },
    "pt": {
        _SECOND: "segundo segundos",
        _MINUTE: "minuto minutos",
        _HOUR: "hora horas",
        _DAY: "dia dias",
        _WEEK: "semana semanas",
        _HALF: "meio meia",
        _QUARTER: "quarto quartos",
        _HUNDRED: "cem cento",
        _THOUSAND: "mil",
        _MILLION: "milhão milhões",
        _AND: "e",
        _POINT: "vírgula",
        _MINUS: "menos",
        _FILLER: "de por_cento grau graus",
    },
    "nl": {
        _SECOND: "seconde seconden",
        _MINUTE: "minuut minuten",
        _HOUR: "uur uren",
        _DAY: "dag dagen",
        _WEEK: "week weken",
        _QUARTER_HOUR: "kwartier",
        _HALF_HOUR: "halfuur",
        _HALF: "half halve",
        _ONE_AND_A_HALF: "anderhalf anderhalve",
        _HUNDRED: "honderd",
        _THOUSAND: "duizend",
        _MILLION: "miljoen",
        _AND: "en",
        _POINT: "komma",
        _FILLER: "procent graad graden",
    },
    "ru": {
        _SECOND: "секунда секунду секунды секунд",
        _MINUTE: "минута минуту минуты минут",
        _HOUR: "час часа часов",
        _DAY: "день дня дней",
        _WEEK: "неделя неделю недели недель",
        _HALF_HOUR: "полчаса",
        _QUARTER: "четверть четверти",
        _AND_A_HALF: "с_половиной",
        _ONE_AND_A_HALF: "полтора полторы",
        _THOUSAND: "тысяча тысячу тысячи тысяч",
        _MILLION: "миллион миллиона миллионов",
        _AND: "и",
        _MINUS: "минус",
        _FILLER: "процент процента процентов градус градуса градусов",
    },
    "tr": {
        _SECOND: "saniye saniyelik",
        _MINUTE: "dakika dakikalık dakikaya",
        _HOUR: "saat saatlik saate",
        _DAY: "gün günlük",
        _WEEK: "hafta haftalık",
        _HALF: "yarım",
        _QUARTER: "çeyrek",
        _AND_A_HALF: "buçuk",
        _HUNDRED: "yüz",
        _THOUSAND: "bin",
        _MILLION: "milyon",
        _POINT: "virgül",
        _MINUS: "eksi",
        _FILLER: "yüzde derece dereceye",
    },
    "zh": {
        _SECOND: "秒 秒钟 秒鐘",
        _MINUTE: "分 分钟 分鐘",
        _HOUR: "小时 小時 钟头 鐘頭",
        _DAY: "天",
        _WEEK: "周 週 星期",
        _QUARTER_HOUR: "刻钟 刻鐘",
        _AND_A_HALF: "半",
        (NUMERAL, 2000): "两 兩",
        _HUNDRED: "百",
        _THOUSAND: "千",
        (MULTIPLIER, 10_000): "万 萬",
        _POINT: "点 點",
        _MINUS: "负 負 零下",
        _FILLER: "个 個 百分之 度",
    },
    "ja": {
        _SECOND: "秒 秒間",
        _MINUTE: "分 分間",
        _HOUR: "時間",
        _DAY: "日間",
        _WEEK: "週間",
        _AND_A_HALF: "半",
        _HUNDRED: "百",
        _THOUSAND: "千",
        (MULTIPLIER, 10_000): "万",
        _POINT: "点",
        _MINUS: "マイナス",
        _FILLER: "パーセント 度",
    },
}
_COMPOUNDING = ("de", "it", "nl")  # these write every number below a thousand as one word
_LEAST_SHARE = 0.6  # of the likeliest language's words, that another must have to count too


def guess_languages(sentences: Sequence[list[Word]], find: WordFinder) -> tuple[str, ...]:
    """The languages whose common words the sentences have most of, the likeliest first. English, if none."""
    counts = Counter(word.hash for words in sentences for word in words)
    scores = {}
    for language, roles in GRAMMAR.items():
        phrases = " ".join([*roles.values(), *_WORDS[language].values()]).split()
        scores[language] = sum(
            counts[key] for key in {words[0].hash for words in map(find, phrases) if len(words) == 1}
        )
    ranked = sorted(scores, key=lambda language: -scores[language])
    return (ranked[0], *(language for language in ranked[1:] if scores[language] > _LEAST_SHARE * scores[ranked[0]]))


def number_words(languages: Sequence[str], find: WordFinder) -> dict[int, Meaning]:
    """The meaning of each phrase, by its hash, which is the one that it has in the first language that has it."""
    table: dict[int, Meaning] = {}
    for phrase, meaning in _phrases(languages):
        words = find(phrase)
        if words and words[0].start == 0 and words[-1].end == len(phrase.encode()):  # else the fold table lacks it
            table.setdefault(hash_phrase(words), meaning)
    return dict(sorted(table.items()))


def _phrases(languages: Sequence[str]) -> Iterator[tuple[str, Meaning]]:
    for language in languages:
        for meaning, phrases in (*_WORDS[language].items(), *_SHARED.items()):
            yield from ((phrase, meaning) for phrase in phrases.split())
        yield from ((spelled, (NUMERAL, THOUSAND * number)) for spelled, number in numerals(language))
    # The kernel reads ASCII digits itself. These entries serve those of other scripts, which fold to the same hashes.
    yield from ((str(number), (NUMERAL, THOUSAND * number)) for number in range(101))


def unit_words(language: str, seconds: int) -> list[str]:
    """The words for a second, a minute, an hour, a day or a week."""
    return _WORDS[language][UNIT, seconds].split()


@cache
def numerals(language: str) -> list[tuple[str, int]]:
    """Every form of each number below 100, and of the larger ones that are written as one word."""
    from unicode_rbnf import RbnfEngine

    engine = RbnfEngine.for_language(language)
    larger = [*range(100, 1000, 1 if language in _COMPOUNDING else 100), *range(1000, 100_000, 1000)]
    found = []
    for number in [*range(100), *([] if language in ("ja", "zh") else larger)]:
        for spelled in sorted(set(engine.format_number(number).text_by_ruleset.values())):
            if number < 100 or spelled.replace("\xad", "").isalpha():
                found.append((spelled, number))
                if language == "de" and number > 100 and spelled.replace("\xad", "").startswith("einhundert"):
                    found.append((spelled.removeprefix("ein").lstrip("\xad"), number))
    if language == "zh":  # after a hundred, ten is "one ten"
        found += [(f"一{spelled}", number) for spelled, number in found if spelled.startswith("十")]
    return found
