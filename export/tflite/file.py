"""A model as one `.tflite` for stock runtimes, with its labels inside."""

import numpy as np

from bitintent.core.modelfile import pack
from bitintent.export.head_graph import Answer
from bitintent.export.tflite.hd_graph import add_hd
from bitintent.export.tflite.metadata import ANSWER, METADATA_NAME, SPANS, Port, build_metadata
from bitintent.export.tflite.ngram_graph import add_net
from bitintent.export.tflite.tagger.spans import SHAPE, add_spans
from bitintent.export.tflite.text_graph import Symbols, fold_bytes
from bitintent.litert.graph import Graph, Value
from bitintent.loading.card import RANKING_FILE, SLOTS_FILE, Export
from bitintent.loading.tflite_ranking import ENTRIES, SURPLUS
from bitintent.models.hd.model import HdModel
from bitintent.models.model import Model

_SENTENCE = "The sentence as UTF-8, cut or padded with zeros to this length."
_TOKENS = "The sentence's {} tokens, joined by spaces, as UTF-8, cut or padded with zeros to this length."


def build_tflite(model: Model) -> bytes:
    graph = Graph()
    fold = model.encoder.fold
    text = graph.input("text", np.uint8, [1, fold.max_bytes])
    answer = add_model(graph, fold_bytes(graph, text, fold), model)
    for port, value, shape in zip(ANSWER, answer, ([1, len(model.intents)], [1], [1]), strict=False):
        graph.output(port.name, value, shape)
    tensors = {} if isinstance(model, HdModel) else model.encoder.ngrams.tokenizer.tensors()
    port = Port("text", _TOKENS.format(model.encoder.ngrams.tokenizer.name) if tensors else _SENTENCE)
    # Where the input is tokens, the graph never sees the sentence that the offsets would count in.
    tagger = None if tensors else model.tagger

    # `load` ranks and explains with these. It reads the verifier's entries, which are large, out of the graph.
    ranking = fold.tensors() | model.judge.tensors()
    if ranking.pop(ENTRIES, None):
        graph.subgraph.tensors[graph.constant(model.judge.tensors()[ENTRIES].array().T).index].name = ENTRIES
    if isinstance(answer.surplus, Value):
        graph.subgraph.tensors[answer.surplus.index].name = SURPLUS
    if tagger:
        graph.output(SPANS.name, add_spans(graph, text, answer, tagger, model.intents), SHAPE)
    flatbuffer = graph.serialize({METADATA_NAME: build_metadata([port], (*ANSWER, SPANS) if tagger else ANSWER)})
    export = Export.of(model, "tflite", port.description, flatbuffer, tensors)
    export.files[RANKING_FILE] = pack({}, ranking)
    if tagger:
        export.files[SLOTS_FILE] = "".join(f"{name}\n" for name in tagger.slot_names).encode()
    return export.to_bytes()


def add_model(graph: Graph, symbols: Symbols, model: Model) -> Answer:
    return add_hd(graph, symbols, model) if isinstance(model, HdModel) else add_net(graph, symbols, model)
