"""What the context network imitates: a transformer's state for each word, a few layers in."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from bitintent.core.errors import BitintentError
from bitintent.core.extras import require
from bitintent.core.files import StrPath
from bitintent.text.words import Word
from bitintent.training.encoder.finding import find_encoder

_BATCH_TOKENS = 512


class WordTeacher:
    """The first `layers` layers of a BERT-like encoder in ONNX. Later ones know less about single words."""

    def __init__(self, name: StrPath, layers: int) -> None:
        require("onnx", "distilling a context network")
        import onnx
        from tokenizers import Tokenizer

        encoder = find_encoder(name, "name another --teacher")
        graph = onnx.shape_inference.infer_shapes(onnx.load_from_string(encoder.network))
        output = f"/encoder/layer.{layers - 1}/output/LayerNorm/Add_1_output_0"
        if not any(output in node.output for node in graph.graph.node):
            raise BitintentError(f"{name} has no layer {layers} that is named as BERT's are: name another --teacher")
        cut = onnx.utils.Extractor(graph).extract_model([port.name for port in graph.graph.input], [output])
        self.encoder = replace(encoder, network=cut.SerializeToString())
        self._tokenizer = Tokenizer.from_str(encoder.tokenizer_json())
        self._tokenizer.no_padding()

    def states(self, texts: Sequence[str], words: Sequence[list[Word]]) -> Iterator[tuple[int, np.ndarray]]:
        """Each text's index, and for each of its words the mean state of its tokens. Texts come by length."""
        encodings = [(encoding.ids, encoding.offsets) for encoding in map(self._tokenizer.encode, texts)]
        lengths = [len(ids) for ids, _ in encodings]
        for length, group in groupby(sorted(range(len(texts)), key=lengths.__getitem__), lengths.__getitem__):
            alike = list(group)
            size = max(1, _BATCH_TOKENS // length)
            for start in range(0, len(alike), size):
                batch = alike[start : start + size]
                feed = self.encoder.feed([encodings[index][0] for index in batch])
                for index, states in zip(batch, self.encoder.session.run(None, feed)[0], strict=True):
                    yield index, _shares(texts[index], words[index], encodings[index][1]) @ states


def _shares(text: str, words: list[Word], offsets: list[tuple[int, int]]) -> np.ndarray:
    """[word, token]: each token's share in each word. A token's offsets count code points, and a word's bytes."""
    tokens = np.array(offsets)
    if not text.isascii():
        tokens = np.cumsum([0, *(len(character.encode()) for character in text)])[tokens]
    bounds = np.array([(word.start, word.end) for word in words])
    overlaps = (tokens[:, 0] < bounds[:, 1:]) & (tokens[:, 1] > bounds[:, :1])
    return overlaps.astype(np.float32) / np.maximum(overlaps.sum(axis=1, keepdims=True, dtype=np.float32), 1)
