"""Distils a sentence encoder into a small one in ONNX."""

import hashlib
import io
import json
import random
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from bitintent.errors import BitintentError
from bitintent.examples import Sentences, read_sentences
from bitintent.files import StrPath, check_output, write_file
from bitintent.progress import bar
from bitintent.scoring import unit

_BATCH = 64
_HELD_BACK = 1000
_RATES = {"transformer": 7e-4, "average": 3e-2}
_CHECKPOINT_SECONDS = 60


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

    Progress is kept in `output`.checkpoint, from which the same call goes on after an interruption.
    """
    corpora = list(corpora)
    check_output(output, *corpora)
    if student not in _RATES:
        raise BitintentError(f"there is no student {student!r}: choose {' or '.join(_RATES)}")
    texts = draw(corpora, sentences, seed)
    if len(texts) < 2 * _BATCH:
        raise BitintentError(
            f"distilling needs at least {2 * _BATCH} different sentences, and the corpus has {len(texts)}"
        )
    from bitintent.encoders import students
    from bitintent.encoders.converting import to_onnx
    from bitintent.encoders.pretrained import Pretrained, best_device, torch

    torch.manual_seed(seed)
    held, source = min(_HELD_BACK, len(texts) // 10), Pretrained.load(str(teacher)).to(best_device())
    if student == "average":
        pupil = students.averaged(source, texts[held:], vocabulary)
    else:
        pupil = students.cut_down(source, texts[held:], layers, vocabulary)
    job = hashlib.sha256(
        json.dumps([str(teacher), student, layers, vocabulary, epochs, seed, texts]).encode()
    ).hexdigest()
    checkpoint = Path(f"{output}.checkpoint")
    state = _resume(checkpoint, job) or {
        "job": job,
        "step": 0,
        "targets": torch.from_numpy(unit(source.embed(texts, progress))).half(),
    }
    resumed_at = state["step"]
    _learn(pupil.to(best_device()), texts, held, state, checkpoint, epochs, _RATES[student], seed, progress)

    encoder, wanted = to_onnx(pupil), state["targets"][:held].float().numpy()
    got = unit(encoder.embed(texts[:held]))[:, : wanted.shape[1]]
    nearest = [(vectors @ vectors.T - 2 * np.eye(held)).argmax(axis=1) for vectors in (wanted, got)]
    write_file(output, encoder.network)
    checkpoint.unlink(missing_ok=True)
    return Distilled(
        len(encoder.network), float(np.sum(got * wanted) / held), float(np.mean(nearest[0] == nearest[1])), resumed_at
    )


def draw(corpora: list[Sentences], count: int | None, seed: int) -> list[str]:
    """Different sentences in a random order, taken from each corpus in turn, so that no large one drowns the rest."""
    rng, parts = random.Random(seed), [sorted(set(read_sentences(corpus))) for corpus in corpora]
    ranked = sorted((rank, text) for part in parts for rank, text in enumerate(rng.sample(part, len(part))))
    texts = list(dict.fromkeys(text for _, text in ranked))[:count]
    return rng.sample(texts, len(texts))


def _resume(checkpoint: Path, job: str) -> dict[str, Any] | None:
    from bitintent.encoders.pretrained import torch

    if not checkpoint.exists():
        return None
    try:
        state = torch.load(checkpoint, map_location="cpu", weights_only=True)
    except Exception as error:  # it raises whatever its unpickler does
        raise BitintentError(f"{checkpoint} is damaged: delete it to start again") from error
    if state.get("job") != job:
        raise BitintentError(f"{checkpoint} is from other settings or sentences: delete it, or choose another output")
    return state


def _learn(
    pupil: Any,
    texts: list[str],
    held: int,
    state: dict[str, Any],
    checkpoint: Path,
    epochs: int,
    rate: float,
    seed: int,
    progress: bool,
) -> None:
    from bitintent.encoders.pretrained import shuffled_batches, torch

    tokens, rng, batches = pupil.tokenize(texts), np.random.default_rng(seed), list[np.ndarray]()
    for _ in range(epochs):
        batches += shuffled_batches(tokens, _BATCH, rng, held)
    optimizer = torch.optim.AdamW(pupil.parameters(), rate, betas=(0.9, 0.98), weight_decay=0, fused=True)
    if "weights" in state:
        pupil.load_state_dict(state["weights"])
        optimizer.load_state_dict(state["optimizer"])
    device, saved = next(pupil.parameters()).device, -float("inf")
    is_half = torch.cuda.is_bf16_supported() if device.type == "cuda" else torch.cpu._is_avx512_bf16_supported()
    pupil.train()
    with bar("distilling", len(batches), progress) as shown:
        shown.update(state["step"])
        for step in range(state["step"], len(batches)):
            if time.monotonic() - saved > _CHECKPOINT_SECONDS:
                data = io.BytesIO()
                torch.save(
                    state | {"step": step, "weights": pupil.state_dict(), "optimizer": optimizer.state_dict()}, data
                )
                write_file(checkpoint, data.getvalue())
                saved = time.monotonic()
            optimizer.param_groups[0]["lr"] = rate * min(20 * (step + 1) / len(batches), 1 - step / len(batches))
            with torch.autocast(device.type, torch.bfloat16, enabled=is_half):
                vectors = pupil(*pupil.pad([tokens[index] for index in batches[step]]))
            targets = state["targets"][batches[step]].to(device, torch.float32)
            (1 - torch.cosine_similarity(vectors.float(), targets)).mean().backward()
            optimizer.step()
            optimizer.zero_grad()
            shown.update()
