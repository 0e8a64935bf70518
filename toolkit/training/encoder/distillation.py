"""Distils a sentence encoder into a small one in ONNX."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bitintent.core.errors import BitintentError
from bitintent.core.files import StrPath, check_output, write_file
from bitintent.data.examples import Sentences
from bitintent.models.scoring import unit
from bitintent.training.corpus import draw, known_words, make_up

_LEAST_SENTENCES = 128
_HELD_BACK = 1000
_RATES = {"transformer": 1e-3, "average": 3e-2}


@dataclass(frozen=True)
class Distilled:
    size_bytes: int
    cosine: float  # to the teacher's vector, on held-back sentences, of the file as written
    neighbours: float  # the share of those sentences whose nearest other is the same for both
    resumed_at: int  # the step


def distill(
    teacher: StrPath,
    corpora: Iterable[Sentences],
    output: StrPath,
    *,
    student: str = "transformer",
    layers: int = 2,
    vocabulary: int = 12_000,
    sentences: int | None = None,
    epochs: int = 3,
    seed: int = 0,
    progress: bool = False,
) -> Distilled:
    """Train a small encoder to give a teacher's sentence vectors, and write it as int8 ONNX.

    Progress is kept in `output`.checkpoint, from which the same call goes on after an interruption.

    Args:
        teacher: A sentence encoder's folder, or its name on Hugging Face.
        corpora: Unlabelled sentences, each a file or a list.
        output: The `.onnx` file to write, which `train` takes as its `encoder`.
        student: "transformer" for a few of the teacher's layers, or "average" for a mean of token embeddings.
        layers: How many layers a transformer student has.
        vocabulary: How many tokens the student has.
        sentences: The most to draw, evenly from the corpora. Half as many again are generated from those.
        epochs: Passes over the sentences.
        seed: For the draw, the student's start and the order of batches.
        progress: Whether to show a bar.

    Returns:
        The file's size, and how well it agrees with the teacher on held-back sentences.

    Example:
        >>> distill("sentence-transformers/all-MiniLM-L6-v2", ["chat.txt"], "small.onnx")
    """
    corpora = list(corpora)
    check_output(output, *corpora)
    if student not in _RATES:
        raise BitintentError(f"there is no student {student!r}: choose {' or '.join(_RATES)}")
    texts = draw(corpora, sentences, seed)
    if len(texts) < _LEAST_SENTENCES:
        raise BitintentError(
            f"distilling needs at least {_LEAST_SENTENCES} different sentences, and the corpus has {len(texts)}"
        )
    from bitintent.training.encoder import students
    from bitintent.training.encoder.converting import to_onnx
    from bitintent.training.encoder.imitating import Checkpoint, imitate
    from bitintent.training.encoder.pretrained import Pretrained, best_device, mixed_precision, torch

    torch.manual_seed(seed)
    held = min(_HELD_BACK, len(texts) // 10)
    source = Pretrained.load(str(teacher)).to(best_device())
    if student == "average":
        learner = students.averaged(source, texts[held:], vocabulary)
    else:
        learner = students.cut_down(source, texts[held:], layers, vocabulary)
    settings = [str(teacher), student, layers, vocabulary, epochs, seed, texts]
    checkpoint = Checkpoint(Path(f"{output}.checkpoint"), settings)
    state = checkpoint.read()
    if not state:
        wanted = source.embed(texts[:held])
        count = (len(texts) - held) // 2
        with mixed_precision():
            words = known_words(texts[held:], source.tokenizer.get_vocab(), count)
            training_texts = texts[held:] + make_up(texts[held:], words, source.embed(words), count, seed)
            targets = torch.from_numpy(unit(source.embed(training_texts, progress))).half()
        state = {"step": 0, "texts": training_texts, "targets": targets, "held": torch.from_numpy(unit(wanted))}
    imitate(learner.to(best_device()), state, checkpoint, epochs, _RATES[student], seed, progress)

    encoder = to_onnx(learner, quick=True)
    wanted = state["held"].numpy()
    got = unit(encoder.embed(texts[:held]))[:, : wanted.shape[1]]
    write_file(output, encoder.network)
    checkpoint.path.unlink(missing_ok=True)
    cosine = float(np.sum(got * wanted) / held)
    neighbours = float(np.mean(_nearest_others(got) == _nearest_others(wanted)))
    return Distilled(len(encoder.network), cosine, neighbours, state["step"])


def _nearest_others(vectors: np.ndarray) -> np.ndarray:
    """For each unit vector, the number of the other one that is nearest."""
    return (vectors @ vectors.T - 2 * np.eye(len(vectors))).argmax(axis=1)
