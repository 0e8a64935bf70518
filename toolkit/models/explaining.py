"""Explains an answer: what each word did, and why the sentence was refused."""

from collections.abc import Callable, Sequence

from bitintent.core.explanation import Explanation, WordEffect
from bitintent.core.predictor import Predictor, Text, to_utf8
from bitintent.models.judge import Judge
from bitintent.models.verifier import codes
from bitintent.models.verifier.tables import Verifier, salt, sentence_hash
from bitintent.text.splitting import word_spans

ReadWords = Callable[[Sequence[Text]], list[list[int]]]  # each text's words, as the verifier's hashes

_RUNNERS_UP = 2
_MOST_CHARACTERS = 4096  # no model reads more
_CLOSE = 0.05  # a lead in cosine under which two intents are hard to tell apart
_UNSEEN = "in none of this intent's examples"
_NEGATION = "a negation that this intent's examples do not have"
_OPPOSITE = "the opposite of a word in this intent's examples"
_WARNED = "in a negative example like this intent's"
_QUESTION = "the start of a question, unlike this intent's examples"
_ALARMS = (_NEGATION, _OPPOSITE, _WARNED, _QUESTION)


def explain(model: Predictor, judge: Judge, read_words: ReadWords, given: Text, is_too_long: bool) -> Explanation:
    text = given if isinstance(given, str) else to_utf8(given).decode(errors="replace")
    answer = model.predict(given)
    ranking = model.rank(given, 1 + _RUNNERS_UP)
    if not ranking:
        return Explanation(text, None, None, 0.0, model.threshold, [], [], ["It has no word that the model knows."])
    top = ranking[0].intent
    column = model.intents.index(top)
    spans = word_spans(text[:_MOST_CHARACTERS])
    shortened = [text[:start] + text[end:_MOST_CHARACTERS] for start, end in spans]
    scores = model.scores([given, *shortened])
    hashes = read_words([text[start:end] for start, end in spans])

    words = []
    for place, (start, end) in enumerate(spans):
        confidence = sum(chance for _, chance in model.rank(shortened[place], 1, among=[top]))
        lost_score = float(scores[0, column] - scores[place + 1, column])
        note = _note(judge.verifier, top, hashes[place][0], place == 0) if judge.verifier and hashes[place] else ""
        words.append(WordEffect(text[start:end], start, end, lost_score, answer.confidence - confidence, note))

    reasons = []
    if answer.intent is None:
        if is_too_long and judge.refuses_long:
            reasons.append("It is longer than the model reads, and its end might change its meaning.")
        if judge.verifier and _is_negative(judge.verifier, top, read_words([given])[0]):
            reasons.append("It was given as a sentence that should get no intent.")
        reasons += [f"{word.word!r} is {word.note}." for word in words if word.note in _ALARMS]
        unseen = ", ".join([repr(word.word) for word in words if word.note == _UNSEEN][:5])
        if unseen and not reasons:
            reasons.append(f"The examples of {top}, its nearest intent, never have {unseen}.")
        if scores[0, column] - scores[0, model.intents.index(ranking[1].intent)] < _CLOSE:
            reasons.append(f"It fits {top} and {ranking[1].intent} about equally.")
        if not reasons:
            reasons.append(f"It lacks the key words or the form of the examples of {top}, its nearest intent.")
        reasons.append(
            f"Its confidence, {answer.confidence:.2f}, is under the threshold of {model.threshold_of(top):g}."
        )
    return Explanation(
        text, answer.intent, top, answer.confidence, model.threshold_of(top), words, ranking[1:], reasons
    )


def _note(verifier: Verifier, intent: str, word: int, is_first: bool) -> str:
    """What the verifier knows of a word, where that is worth saying."""
    relation = verifier.find(word + salt(intent), codes.UNRELATED)
    role = codes.role_of(verifier.find(word, codes.UNKNOWN))
    is_seen = relation < codes.INFLECTION
    if role in codes.NEGATIONS and not is_seen:
        return _NEGATION
    opens_examples = is_seen and (relation - codes.SEEN) & codes.OPENS
    if is_first and role in codes.QUESTION_WORDS + codes.AUXILIARIES and not opens_examples:
        return _QUESTION
    if is_seen:
        return ""
    if relation < codes.SYNONYM:
        return "a form of a word in this intent's examples"
    if relation < codes.OPPOSITE:
        return "like a word in this intent's examples"
    if relation < codes.WARNED:
        return _OPPOSITE
    if relation < codes.UNRELATED:
        return _WARNED
    return "" if role else _UNSEEN


def _is_negative(verifier: Verifier, intent: str, words: list[int]) -> bool:
    return verifier.find(sentence_hash(words) + salt(intent), codes.NO_VERDICT) == codes.REFUSED
