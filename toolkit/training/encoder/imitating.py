"""Trains a student in PyTorch to give its teacher's vectors, and keeps its progress in a file."""

import hashlib
import io
import json
import time
from pathlib import Path
from typing import Any

import numpy as np

from bitintent.core.errors import BitintentError
from bitintent.core.files import write_file
from bitintent.core.progress import bar
from bitintent.training.encoder.pretrained import Pretrained, mixed_precision, shuffled_batches, torch

_CHECKPOINT_SECONDS = 60

State = dict[str, Any]  # the step, the texts and their targets and, once begun, the weights and the optimizer


class Checkpoint:
    def __init__(self, path: Path, settings: object) -> None:
        """A file that was written with other `settings` is refused."""
        self.path = path
        self._job = hashlib.sha256(json.dumps(settings).encode()).hexdigest()

    def read(self) -> State:
        """Empty if there is no file."""
        if not self.path.exists():
            return {}
        try:
            state = torch.load(self.path, map_location="cpu", weights_only=True)
        except Exception as error:  # it raises whatever its unpickler does
            raise BitintentError(f"{self.path} is damaged: delete it to start again") from error
        if state.get("job") != self._job:
            raise BitintentError(
                f"{self.path} is from other settings or sentences: delete it, or choose another output"
            )
        return state

    def write(self, state: State) -> None:
        torch.save(state | {"job": self._job}, data := io.BytesIO())
        write_file(self.path, data.getvalue())


def imitate(
    student: Pretrained, state: State, checkpoint: Checkpoint, epochs: int, rate: float, seed: int, progress: bool
) -> None:
    """Train `student` on the cosine to the targets in `state`, from the step at which that stands."""
    tokens = student.tokenize(state["texts"])
    random = np.random.default_rng(seed)
    size = 64 if len(tokens) < 100_000 else 128
    batches = [batch for _ in range(epochs) for batch in shuffled_batches(tokens, size, random)]
    optimizer = torch.optim.AdamW(student.parameters(), rate, betas=(0.9, 0.98), weight_decay=0, fused=True)
    if "weights" in state:
        student.load_state_dict(state["weights"])
        optimizer.load_state_dict(state["optimizer"])
    saved = -float("inf")
    student.train()
    with bar("distilling", len(batches), progress) as shown:
        shown.update(state["step"])
        for step in range(state["step"], len(batches)):
            if time.monotonic() - saved > _CHECKPOINT_SECONDS:
                checkpoint.write(
                    state | {"step": step, "weights": student.state_dict(), "optimizer": optimizer.state_dict()}
                )
                saved = time.monotonic()
            optimizer.param_groups[0]["lr"] = rate * min(20 * (step + 1) / len(batches), 1 - step / len(batches))
            with mixed_precision():
                vectors = student(*student.pad([tokens[index] for index in batches[step]]))
            targets = state["targets"][batches[step]].to(vectors.device, torch.float32)
            (1 - torch.cosine_similarity(vectors.float(), targets)).mean().backward()
            optimizer.step()
            optimizer.zero_grad()
            shown.update()
