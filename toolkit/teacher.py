"""A pretrained sentence encoder in ONNX, run on this machine by onnxruntime."""

import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import numpy as np

from bitintent.errors import BitintentError
from bitintent.extras import require
from bitintent.files import StrPath
from bitintent.hub import fetch
from bitintent.machine.runner import usable_cores
from bitintent.predictor import to_utf8
from bitintent.progress import bar
from bitintent.scoring import unit
from bitintent.task import by_label

_FILES = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_MAX_TOKENS = 128
_BATCH_TOKENS = 256
_CURE = "train with --teacher none"


def open_session(model: str | bytes) -> Any:
    """On one thread, so that results do not depend on the number of cores."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


class Teacher:
    def __init__(self, model: StrPath) -> None:
        """`model` is a folder or a name on Hugging Face, with a `tokenizer.json` and an ONNX file."""
        require("train", "a teacher", only="onnxruntime")
        from tokenizers import Tokenizer

        self.name = os.fspath(model)
        network, vocabulary = fetch(self.name, *_FILES, cure=_CURE), fetch(self.name, "tokenizer.json", cure=_CURE)
        self._first_token = False
        with suppress(OSError, ValueError):  # sentence-transformers' note on pooling, where a folder has one
            self._first_token = json.loads((vocabulary.parent / "1_Pooling/config.json").read_bytes()).get(
                "pooling_mode_cls_token"
            )
        try:
            self._session, self._tokenizer = open_session(str(network)), Tokenizer.from_file(str(vocabulary))
            self._tokenizer.no_padding()
            self._tokenizer.enable_truncation(_MAX_TOKENS)
            self.dim = self._run([self._tokenizer.encode("hello").ids]).shape[1]
        except Exception as error:  # the libraries raise no narrower class
            raise BitintentError(f"{self.name} does not run as a sentence encoder ({error}): {_CURE}") from error

    def words(self) -> list[str]:
        """The whole words in its vocabulary."""
        return sorted(word for word in self._tokenizer.get_vocab() if word.isalpha() and word.isascii())

    def embed(self, texts: Sequence[str], progress: bool = False) -> np.ndarray:
        """float32 [text, dim], each of length 1. Texts of one length go together, so none is padded."""
        tokens = [self._tokenizer.encode(to_utf8(text[: 16 * _MAX_TOKENS]).decode()).ids or [0] for text in texts]
        batches = [
            batch
            for length, group in enumerate(by_label(np.array(list(map(len, tokens)))))
            if len(group)
            for batch in np.array_split(group, min(len(group), -(-len(group) * length // _BATCH_TOKENS)))
        ]
        vectors = np.empty((len(texts), self.dim), np.float32)
        with ThreadPoolExecutor(usable_cores()) as pool, bar("teacher", len(batches), progress) as shown:
            results = pool.map(lambda batch: self._run([tokens[index] for index in batch]), batches)
            try:
                for batch, result in zip(batches, results, strict=True):
                    vectors[batch] = result
                    shown.update()
            finally:
                pool.shutdown(cancel_futures=True)
        return vectors

    def _run(self, tokens: list[list[int]]) -> np.ndarray:
        ids = np.array(tokens, np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self._session.run(None, {port.name: given[port.name] for port in self._session.get_inputs()})[0]
        if output.ndim == 3:
            output = output[:, 0] if self._first_token else output.mean(axis=1)
        return unit(output)
