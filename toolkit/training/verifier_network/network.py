"""Learns the verifier's network with PyTorch. `models/verifier/kernel.py` runs it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bitintent.core.extras import require
from bitintent.core.modelfile import Tensor
from bitintent.models.verifier.codes import CODES
from bitintent.models.verifier.tables import HIDDEN, INPUTS, LANES, TRAITS
from bitintent.training.verifier_network.observing import Observation

require("torch", "learning the verifier's network", only="torch")
import torch  # noqa: E402

_WIDTH = 24  # of a code's embedding, from which its vectors are projected so that like codes share what they learn
_CARRIED = 0.5  # what a word carries on starts smaller than its own values, since it adds up
# What the network multiplies its inputs by, to bring them near ±1: the peaks, the traits, two logits, the surplus.
_INPUT_SCALES = np.array([1.0] * LANES + [1 / 32] * TRAITS + [1 / 6, 1 / 5, 10], np.float32)
_TEACHERS = 4
_BATCH, _RATE, _DECAY = 256, 0.01, 0.03
# Half of what the network learns from are near misses, so it doubts more than real traffic deserves. Its output is
# stretched about the logit at which a sentence is usually refused. That leaves the refusals much as they are, and
# brings the confidence of the other sentences close to how often they are right.
_STRETCH, _PIVOT = 2.5, -0.4


class Batches:
    """Observations as tensors. The code 0 pads a sentence."""

    def __init__(self, observations: Sequence[Observation]) -> None:
        self.lengths = torch.tensor([len(each.classes) for each in observations])
        words = np.zeros((len(observations), int(self.lengths.max()), 2), np.uint8)
        for row, each in zip(words, observations, strict=True):
            row[: len(each.classes)] = np.transpose([each.classes, each.relations])
        self._words = torch.from_numpy(words)
        self._others = torch.tensor(
            np.array([[*each.traits, each.closeness, each.lead, each.surplus] for each in observations], "f4")
        )
        self.is_right = torch.tensor([float(each.is_right) for each in observations])

    def inputs(self, numbers: Any) -> tuple[Any, Any]:
        return self._words[numbers, : int(self.lengths[numbers].max())].long(), self._others[numbers]

    def shuffled(self) -> list[Any]:
        """The numbers for one pass, in batches of sentences of like length."""
        batches = (self.lengths + 6 * torch.rand(len(self.lengths))).argsort().split(_BATCH)
        return [batches[index] for index in torch.randperm(len(batches))]


class Network(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embedding = torch.nn.Parameter(0.2 * torch.randn(CODES, _WIDTH))
        self.projection = torch.nn.Linear(_WIDTH, 2 * LANES, bias=False)
        self.hidden = torch.nn.Linear(INPUTS, HIDDEN)
        self.output = torch.nn.Linear(HIDDEN + 1, 1)

    def vectors(self) -> Any:
        """[code, 2, LANES], as a `Verifier` has them."""
        return self.projection(self.embedding).reshape(CODES, 2, LANES) * torch.tensor([[1], [_CARRIED]])

    def forward(self, words: Any, others: Any) -> Any:
        """The log of each sentence's confidence, which the head's lead is part of."""
        table = self.vectors().flatten(1)
        values = torch.nn.functional.embedding(words[..., 0], table) + torch.nn.functional.embedding(
            words[..., 1], table
        )
        own, carried = values.split(LANES, dim=2)
        peaks = (own + carried.cumsum(1) - 1000 * (words[..., :1] == 0)).amax(1)
        inputs = torch.cat([peaks, others], 1) * torch.from_numpy(_INPUT_SCALES)
        asked = self.output(torch.cat([self.hidden(inputs).relu(), inputs[:, -3:-2]], 1))[:, 0]
        return torch.nn.functional.logsigmoid(asked) + torch.nn.functional.logsigmoid(others[:, -2])

    def tensors(self) -> dict[str, Tensor]:
        """The network's part of a `Verifier`, with each lane rounded to int8 at a scale of its own."""
        vectors = self.vectors().detach().numpy()
        steps = np.abs(vectors).max(axis=(0, 1)) / 127
        scales = _INPUT_SCALES.copy()
        scales[:LANES] = steps
        hidden = np.vstack([self.hidden.weight.detach().numpy().T * scales[:, None], self.hidden.bias.detach().numpy()])
        output = np.append(self.output.weight.detach().numpy(), self.output.bias.detach().numpy())
        output[HIDDEN] *= _INPUT_SCALES[-3]
        output *= _STRETCH
        output[-1] -= (_STRETCH - 1) * _PIVOT
        arrays = {"vectors": np.rint(vectors / steps).astype(np.int8), "hidden": hidden, "output": output}
        return {name: Tensor.of(array) for name, array in arrays.items()}


def learn_network(observations: Sequence[Observation], weights: Sequence[float], epochs: int, seed: int) -> Network:
    """A network that gives the mean confidence of several, each of which learned from the observations.

    One alone has quirks where observations are few, which differ with its seed.
    """
    torch.manual_seed(seed)
    batches = Batches(observations)
    counts = torch.tensor(weights)
    targets = torch.zeros(len(observations))
    for _ in range(_TEACHERS):
        teacher = _fit(batches, batches.is_right, counts, epochs)
        with torch.no_grad():
            for batch in batches.shuffled():
                targets[batch] += teacher(*batches.inputs(batch)).exp() / _TEACHERS
    return _fit(batches, targets, counts, 2 * epochs)


def _fit(batches: Batches, targets: Any, counts: Any, epochs: int) -> Network:
    """Minimize the cross-entropy of the confidence, in which each observation has its weight in `counts`."""
    network = Network()
    schedule = [batch for _ in range(epochs) for batch in batches.shuffled()]
    optimizer = torch.optim.AdamW(network.parameters(), _RATE, weight_decay=_DECAY, fused=True)
    rates = torch.optim.lr_scheduler.OneCycleLR(optimizer, _RATE, total_steps=len(schedule), pct_start=0.1)
    for batch in schedule:
        log_chances = network(*batches.inputs(batch))
        log_doubts = torch.log(1e-6 - torch.expm1(log_chances))
        losses = -torch.lerp(log_doubts, log_chances, targets[batch])
        optimizer.zero_grad()
        (losses * counts[batch]).mean().backward()
        optimizer.step()
        rates.step()
    return network
