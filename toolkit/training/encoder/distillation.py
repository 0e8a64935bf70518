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
    """`student` is "transformer" or "average". `sentences` caps how many are drawn, evenly from the corpora.
    Half as many again are made up from those.

    Progress is kept in `output`.checkpoint, from which the same call goes on after an interruption.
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
    held, source = min(_HELD_BACK, len(texts) // 10), Pretrained.load(str(teacher)).to(best_device())
    if student == "average":
        pupil = students.averaged(source, texts[held:], vocabulary)
    else:
        pupil = students.cut_down(source, texts[held:], layers, vocabulary)
    settings = [str(teacher), student, layers, vocabulary, epochs, seed, texts]
    checkpoint = Checkpoint(Path(f"{output}.checkpoint"), settings)
    state = checkpoint.read()
    if not state:
        wanted, count = source.embed(texts[:held]), (len(texts) - held) // 2
        with mixed_precision():
            words = known_words(texts[held:], source.tokenizer.get_vocab(), count)
            lesson = texts[held:] + make_up(texts[held:], words, source.embed(words), count, seed)
            targets = torch.from_numpy(unit(source.embed(lesson, progress))).half()
        state = {"step": 0, "texts": lesson, "targets": targets, "held": torch.from_numpy(unit(wanted))}
    imitate(pupil.to(best_device()), state, checkpoint, epochs, _RATES[student], seed, progress)

    encoder, wanted = to_onnx(pupil), state["held"].numpy()
    got = unit(encoder.embed(texts[:held]))[:, : wanted.shape[1]]
    ours, theirs = ((vectors @ vectors.T - 2 * np.eye(held)).argmax(axis=1) for vectors in (got, wanted))
    write_file(output, encoder.network)
    checkpoint.path.unlink(missing_ok=True)
    cosine = float(np.sum(got * wanted) / held)
    return Distilled(len(encoder.network), cosine, float(np.mean(ours == theirs)), state["step"])
