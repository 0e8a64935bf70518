"""From scores and words to confidences: the last stage of every kernel, and of the models that other runtimes score.

`export.head_graph.py` computes the same.
"""

from typing import Any

from numba.types import float32, int32, uint8, uint32

from bitintent.jit.intrinsics import Pointer, address, at, compiled, field, number, stack, table
from bitintent.models.head import HeadField
from bitintent.models.judge import VETO
from bitintent.models.judge import JudgeField as Field
from bitintent.models.verifier.kernel import verify
from bitintent.text.fold.table import FoldField

_Scores = tuple[float, float, float, float]
_TAKEN = -1e30  # replaces the score of an intent that has been ranked


@compiled
def _odds_against(x: float) -> float:
    """e**-x, by squaring a short series, since a kernel has no C library."""
    y = max(float32(-40), min(float32(40), x)) * float32(-1 / 64)
    # The series less its leading 1, whose square is (1 + s)**2 - 1, keeps the digits that float32 would drop.
    series = y + y * y * (float32(1 / 2) + y * float32(1 / 6) + y * y * (float32(1 / 24) + y * float32(1 / 120)))
    for _ in range(6):
        series *= series + float32(2)
    return series + float32(1)


@compiled
def _confidence(judge: Pointer, intent: int, scores: _Scores, words: Pointer, count: int, is_vetoed: bool) -> float:
    """The chance that a sentence of `count` `words` asks for `intent`.

    `scores` are the intent's; its rival's; the best of all other intents', which differs where some are left out;
    and the sentence's surplus.
    """
    score, rival, other, surplus = scores
    closeness = number(judge, Field.STEEPNESS) * (score - number(judge, Field.EDGE))
    asked = closeness
    if field(judge, Field.HAS_VERIFIER):
        # The verifier has only met leading intents, so one that trails is shown to it as tied.
        lead = _lead(judge, score, min(score, other))
        asked = verify(table(judge, Field.VERIFIER, uint8), words, count, intent, (closeness, lead, surplus))
        asked += number(judge, Field.LENIENCY)
    if is_vetoed:
        asked += float32(VETO)
    return float32(1) / ((float32(1) + _odds_against(asked)) * (float32(1) + _odds_against(_lead(judge, score, rival))))


@compiled
def _lead(judge: Pointer, score: float, rival: float) -> float:
    return number(judge, Field.MARGIN) * (score - rival) + number(judge, Field.BIAS)


@compiled
def rank_scores(
    judge: Pointer,
    scores: Pointer,
    surplus: float,
    words: Pointer,
    count: int,
    is_vetoed: bool,
    among: Pointer,
    top: int,
    intents: Pointer,
    confidences: Pointer,
) -> int:
    """Write at most `top` intents, the best scored first, with their confidences. Gives how many. Overwrites `scores`.

    `among` is null, or a byte for each intent, which is 0 to leave it out. The first intent's rival is the next
    that is allowed, or else the worst of all.
    """
    leader = float32(0)
    left = float32(1)  # the confidence that the intents so far leave for the next
    for place in range(top):
        intent = _best_among(judge, scores, among)
        if intent < 0:
            return place
        score = scores[intent]
        scores[intent] = float32(_TAKEN)
        leader = score if place == 0 else leader
        rival = other = leader
        if place == 0:
            rival = _rival_score(judge, scores, among, score)
            other = _rival_score(judge, scores, at(0, uint8), score)
        confidence = min(left, _confidence(judge, intent, (score, rival, other, surplus), words, count, is_vetoed))
        left = min(confidence, left - confidence)
        intents[place] = intent
        confidences[place] = confidence
    return max(top, 0)


@compiled
def _best_among(judge: Pointer, scores: Pointer, among: Pointer) -> int:
    """The best scored intent of those allowed and not yet taken, or -1."""
    best = -1
    highest = float32(_TAKEN)
    for intent in range(field(judge, Field.INTENT_COUNT)):
        if scores[intent] > highest and (address(among) == 0 or among[intent] != 0):
            best = intent
            highest = scores[intent]
    return best


@compiled
def _rival_score(judge: Pointer, scores: Pointer, among: Pointer, score: float) -> float:
    """The score of the rival of the first intent, which has `score`."""
    rival = _best_among(judge, scores, among)
    if rival >= 0:
        return scores[rival]
    for intent in range(field(judge, Field.INTENT_COUNT)):
        if scores[intent] > float32(_TAKEN):
            score = min(score, scores[intent])
    return score


@compiled
def is_too_long(fold: Pointer, text: Pointer, size: int) -> bool:
    """Whether a text fills all that the model reads, and so may go on past it. Zeros are padding, as in a graph."""
    limit = field(fold, FoldField.MAX_BYTES)
    return size >= limit and text[limit - 1] != 0


def answering(read: Any, parts: Any) -> tuple[Any, Any]:
    """A kernel's `classify` and `rank`, from the two functions in which kernels differ.

    `parts(image)` gives the images of the fold table and the head. `read(image, text, size, words, scores)` takes
    no more text than the model reads, writes its words' hashes, and gives their count and the result of `score`.
    """

    @compiled
    def examine(
        image: Pointer, text: Pointer, size: int, words: Pointer, scores: Pointer
    ) -> tuple[int, int, float, float, float, bool]:
        fold, head = parts(image)
        count, (intent, best, second, surplus, is_vetoed) = read(image, text, size, words, scores)
        if field(table(head, HeadField.JUDGE, uint8), Field.REFUSES_LONG):
            is_vetoed |= is_too_long(fold, text, size)
        return count, intent, best, second, surplus, is_vetoed

    @compiled
    def classify(image: Pointer, text: Pointer, size: int, scores: Pointer) -> tuple[int, float]:
        """The intent, or -1 for none, and the confidence. `scores` is null, or room for a float32 an intent."""
        fold, head = parts(image)
        judge = table(head, HeadField.JUDGE, uint8)
        size = min(size, field(fold, FoldField.MAX_BYTES))
        words = stack(size + 2, uint32)
        count, intent, best, second, surplus, is_vetoed = examine(image, text, size, words, scores)
        if intent < 0:
            return int32(-1), float32(0)
        confidence = _confidence(judge, intent, (best, second, second, surplus), words, count, is_vetoed)
        return int32(intent if confidence >= table(judge, Field.THRESHOLDS, float32)[intent] else -1), confidence

    @compiled
    def rank(
        image: Pointer, text: Pointer, size: int, among: Pointer, top: int, intents: Pointer, confidences: Pointer
    ) -> int:
        """As `rank_scores`, for a text. One with no words has no intents."""
        fold, head = parts(image)
        size = min(size, field(fold, FoldField.MAX_BYTES))
        words = stack(size + 2, uint32)
        scores = stack(field(head, HeadField.INTENT_COUNT), float32)
        count, intent, _, _, surplus, is_vetoed = examine(image, text, size, words, scores)
        if intent < 0:
            return 0
        judge = table(head, HeadField.JUDGE, uint8)
        return rank_scores(judge, scores, surplus, words, count, is_vetoed, among, top, intents, confidences)

    return classify, rank
