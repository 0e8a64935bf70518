"""An `hd` model's answer in plain NumPy, from top to bottom. The kernels are tested against it."""

import numpy as np

from bitintent.models.hd import buckets, spec
from bitintent.models.verifier import codes
from bitintent.models.verifier.tables import VERDICT_LOGITS, salt, sentence_hash
from bitintent.training.features import hash_features


def direction(model, text):
    """The sum of the text's rows, at length 1 once the features that have none are counted in."""
    encoder = model.encoder
    features = hash_features([text], encoder.fold).values
    places, weights = buckets.find(encoder.entries.array(), features)
    sums = weights @ buckets.unpack_rows(encoder.rows.array()[places]).astype(int)
    scale = spec.PEAK // max(1, abs(sums).max())
    vector = sums * scale >> 16
    unknown = np.sum(weights == 0) * encoder.unknown * scale / 2**16
    length = np.hypot(max(1, np.linalg.norm(vector)), unknown)
    return vector / length


def scores(model, text):
    """The text's cosine to each intent's prototype."""
    return model.head.prototypes.array() @ direction(model, text) / model.head.norm


def confidence(model, text):
    """The chance that the text asks for its top intent, times the chance that no other fits better."""
    cosines = scores(model, text)
    if not cosines.any():
        return 0
    second, best = np.sort(cosines)[-2:]
    steepness, edge, margin, bias, leniency = model.head.calibration
    closeness = steepness * (best - edge)
    lead = margin * (best - second) + bias
    centre = model.head.centres.array()[cosines.argmax()].astype(float)
    surplus = centre @ direction(model, text) / np.linalg.norm(centre) - best
    asked = verify(model, text, cosines.argmax(), closeness, lead, surplus) + leniency
    return logistic(asked) * logistic(lead)


def verify(model, text, top, closeness, lead, surplus):
    verifier = model.head.verifier
    (words,) = model.words([text]).as_lists()
    own = salt(model.intents[top])
    classes = [verifier.find(word, codes.UNKNOWN) for word in [*words, 0]]
    relations = [verifier.find(word + own, codes.UNRELATED) for word in [*words, 0]]
    vectors = verifier.vectors.array().astype(float)
    at_word, carried_on = (vectors[classes] + vectors[relations]).swapaxes(0, 1)
    peaks = (at_word + carried_on.cumsum(axis=0)).max(axis=0)
    inputs = [*peaks, *verifier.traits.array()[top], closeness, lead, surplus, 1]
    hidden = np.maximum(inputs @ verifier.hidden.array(), 0)
    verdict = verifier.find(sentence_hash(words) + own, codes.NO_VERDICT)
    return [*hidden, closeness, 1] @ verifier.output.array() + VERDICT_LOGITS[verdict]


def logistic(logit):
    return (1 + np.tanh(logit / 2)) / 2
