"""What the verifier's network would be given in an episode, and what it should answer."""

import random
from typing import NamedTuple

import numpy as np

from bitintent.data.dataset import Dataset, Row
from bitintent.models.model import Model
from bitintent.models.scoring import best_and_lead
from bitintent.models.verifier import codes
from bitintent.models.verifier.tables import KEY_MASK, salt
from bitintent.training.hd.trainer import train
from bitintent.training.options import Options
from bitintent.training.task import read_task
from bitintent.training.verifier.lexicon import Lexicon
from bitintent.training.verifier.making import VerifierMaker, with_head
from bitintent.training.verifier.room import Room
from bitintent.training.verifier_network.episodes import Episode

_MOST_WORDS = 60


class Observation(NamedTuple):
    """One sentence, with its top intent."""

    classes: list[int]  # of its words and its end
    relations: list[int]
    traits: np.ndarray
    closeness: float
    lead: float
    surplus: float
    is_right: bool
    kind: str
    has_lexicon: bool


def observe(episode: Episode, rng: random.Random) -> list[Observation]:
    """Train a model, and see each case twice: as usual, and as in a model with fewer word lists or none."""
    rows = [Row("", text, intent) for text, intent in episode.examples]
    options = Options(verifier=False)
    task = read_task(Dataset(rows, [Row("", text, "") for text in episode.negatives]), options)
    model = train(task, options)
    texts = [case.text for case in episode.cases]
    scores = model.scores(texts)
    best, lead = best_and_lead(scores)
    steepness, edge, margin, bias, _ = model.head.calibration
    sentences = model.words(texts).as_lists()
    surpluses = _centre_cosines(model, texts)[np.arange(len(texts)), scores.argmax(axis=1)] - best

    has_lists = rng.random() < 0.4
    observations = []
    for lexicon, has_lexicon in ((None, True), (None if has_lists else Lexicon(model.words, None), False)):
        maker = VerifierMaker(task, model, Room(0, 0, has_lexicon), lexicon)
        has_centres = has_lexicon or not has_lists  # the LeNets have word lists, but no lexicon and no centres
        seen_as = model if has_centres else with_head(model, centres=None)
        entries, traits = maker.gather(seen_as, np.arange(len(task.texts)))
        for index, (case, top) in enumerate(zip(episode.cases, scores.argmax(axis=1), strict=True)):
            words = [*sentences[index][:_MOST_WORDS], 0]
            added = salt(model.intents[top])
            observation = Observation(
                [entries.get(word & KEY_MASK, codes.UNKNOWN) for word in words],
                [entries.get(word + added & KEY_MASK, codes.UNRELATED) for word in words],
                traits[top],
                steepness * (best[index] - edge),
                margin * lead[index] + bias,
                surpluses[index] if has_centres else 0.0,
                model.intents[top] == case.intent,
                case.kind,
                has_lexicon,
            )
            observations.append(observation)
    return observations


def _centre_cosines(model: Model, texts: list[str]) -> np.ndarray:
    """Each text's cosine to each intent's centre."""
    assert model.head.centres
    lengths = np.linalg.norm(model.head.centres.array().astype(np.float32), axis=1).clip(min=1)
    return with_head(model, prototypes=model.head.centres, norm=1.0).scores(texts) / lengths
