"""A sentence encoder in ONNX with its tokenizer, run on this machine by onnxruntime."""

import json
import os
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from bitintent.core.encoder import Encoder, Layer, Parts
from bitintent.core.extras import require
from bitintent.core.modelfile import Tensor, expect
from bitintent.core.predictor import Text, to_utf8
from bitintent.core.progress import on_all_cores
from bitintent.models.head import BLOCK

TOKENIZER_KEY = "tokenizer"  # of the metadata entry in which an ONNX file holds its tokenizer
MAX_TOKENS = 128
MAX_BYTES = 16 * MAX_TOKENS
_MAX_TOKENIZER = 10**8
_BATCH_TOKENS = 256


def open_session(network: bytes | str) -> Any:
    """Open a network, or its file. What onnxruntime refuses raises ValueError.

    It runs on one thread, so that results do not depend on the number of cores.
    """
    require("onnx", "an ONNX model", only="onnxruntime")
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4  # fatal errors only
    try:
        return onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # its classes have no common base
        raise ValueError(error) from error


def has_words(text: str) -> bool:
    return any(character.isalnum() or unicodedata.category(character) == "So" for character in text)


@dataclass(frozen=True)
class OnnxEncoder(Encoder):
    network: bytes  # its first output is the sentence's finished vector, or a vector for each token
    tokenizer: str  # as the tokenizers library writes one
    pooling: str = "mean"  # or "first"; used only where the network gives a vector for each token
    max_tokens: int = MAX_TOKENS

    @classmethod
    def around(cls, session: Any, tokenizer: str) -> Self:
        """One that only tokenizes and feeds for a network that is already open."""
        truncation = json.loads(tokenizer).get("truncation") or {}
        encoder = cls(b"", tokenizer, max_tokens=min(truncation.get("max_length", MAX_TOKENS), MAX_TOKENS))
        vars(encoder)["session"] = session
        return encoder

    @cached_property
    def session(self) -> Any:
        return open_session(self.network)

    @cached_property
    def _tokenizer(self) -> Any:
        require("onnx", "an ONNX model", only="tokenizers")
        from tokenizers import Tokenizer

        try:
            tokenizer = Tokenizer.from_str(self.tokenizer)
        except Exception as error:  # it raises no narrower class
            raise ValueError(error) from error
        tokenizer.no_padding()
        tokenizer.enable_truncation(self.max_tokens)
        return tokenizer

    @cached_property
    def _deflated_tokenizer(self) -> bytes:
        return zlib.compress(self.tokenizer.encode())

    @cached_property
    def _inputs(self) -> list[str]:
        return [port.name for port in self.session.get_inputs()]

    @cached_property
    def _output_shape(self) -> tuple[int, ...]:
        try:
            shape = self.session.run(None, self.feed([self.tokenize("hello")]))[0].shape
        except Exception as error:
            raise ValueError(f"it does not run as a sentence encoder ({error!r:.200})") from error
        expect(len(shape) in (2, 3), f"it does not run as a sentence encoder, since its output has the shape {shape}")
        return shape

    @property
    def width(self) -> int:
        """The size of its vectors."""
        return self._output_shape[-1]

    @property
    def gives_tokens(self) -> bool:
        """Whether the network's first output has a vector for each token, which `pooling` makes one."""
        return len(self._output_shape) == 3

    @property
    def dim(self) -> int:
        """Its width, padded with zeros to what a head takes."""
        return -(-self.width // BLOCK) * BLOCK

    @property
    def max_bytes(self) -> int:
        return MAX_BYTES

    def tokenizer_json(self) -> str:
        """The tokenizer with the padding and the cut that it has here."""
        return self._tokenizer.to_str()

    def tokenize(self, text: Text) -> list[int]:
        """A text with no words has no tokens."""
        plain = to_utf8(text)[:MAX_BYTES].decode(errors="ignore")
        return self._tokenizer.encode(plain).ids if has_words(plain) else []

    def feed(self, tokens: list[list[int]]) -> dict[str, np.ndarray]:
        """The network's inputs, for texts of one length."""
        ids = np.array(tokens, np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids)}
        if "position_ids" in self._inputs:
            known["position_ids"] = np.cumsum(np.ones_like(ids), axis=1) - 1
        return {name: known.get(name, np.zeros_like(ids)) for name in self._inputs}

    def embed(self, texts: Sequence[Text], progress: bool = False, *, in_batches: bool = False) -> np.ndarray:
        """float32 [text, dim], not normalized. A text with no words has zeros.

        `in_batches` is quicker, but int8 activations then share a scale, so a vector depends on its neighbours.
        """
        tokens = list(map(self.tokenize, texts))
        vectors = np.zeros((len(texts), self.dim), np.float32)
        room = _BATCH_TOKENS if in_batches and self.session.get_inputs()[0].shape[0] != 1 else 1

        def fill(batch: list[int]) -> None:
            vectors[batch, : self.width] = self._run([tokens[index] for index in batch])

        on_all_cores(fill, _batches(tokens, room), "encoding", progress)
        return vectors

    def vocabulary(self) -> dict[str, int]:
        return self._tokenizer.get_vocab()

    def layers(self) -> list[Layer]:
        return [Layer.of(name, tensor) for name, tensor in self.parts()[1].items()]

    def parts(self) -> Parts:
        stored = {"network": self.network, "tokenizer": self._deflated_tokenizer}
        tensors = {name: Tensor("uint8", (len(data),), data) for name, data in stored.items()}
        settings: dict[str, Any] = {"pooling": self.pooling, "max_bytes": MAX_BYTES}
        if self.max_tokens != MAX_TOKENS:
            settings["max_tokens"] = self.max_tokens
        return settings, tensors

    @classmethod
    def restore(cls, settings: dict[str, Any], tensors: dict[str, Tensor]) -> Self:
        expect(settings["pooling"] in ("mean", "first"), "its pooling is unknown")
        try:
            tokenizer = zlib.decompressobj().decompress(tensors["tokenizer"].data, _MAX_TOKENIZER).decode()
        except zlib.error as error:
            raise ValueError(error) from error
        max_tokens = settings.get("max_tokens", MAX_TOKENS)
        expect(isinstance(max_tokens, int) and 0 < max_tokens <= MAX_TOKENS, "its token limit is out of range")
        return cls(tensors["network"].data, tokenizer, settings["pooling"], max_tokens)

    def _run(self, tokens: list[list[int]]) -> np.ndarray:
        output = self.session.run(None, self.feed(tokens))[0]
        if output.ndim == 2:
            return output
        return output[:, 0] if self.pooling == "first" else output.mean(axis=1)


def _batches(tokens: list[list[int]], room: int) -> list[list[int]]:
    """The numbers of texts of one length, with about `room` tokens in all. Those with none are left out."""
    by_length = defaultdict(list)
    for number, row in enumerate(tokens):
        by_length[len(row)].append(number)
    by_length.pop(0, None)
    steps = {length: max(1, room // length) for length in by_length}
    return [
        by_length[length][start : start + step]
        for length, step in steps.items()
        for start in range(0, len(by_length[length]), step)
    ]
