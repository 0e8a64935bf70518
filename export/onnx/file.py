"""An `encoder` model as one ONNX file: its network, its head, its labels and its tokenizer."""

import json

import numpy as np
import onnx

from bitintent.export.head_graph import Sentence, add_head
from bitintent.export.onnx.graph import OnnxGraph, Value
from bitintent.export.onnx.word_graph import add_words
from bitintent.loading.onnx import CARD_KEY, LABELS_KEY, seal
from bitintent.models.encoder.model import EncoderModel
from bitintent.models.encoder.runtime import TOKENIZER_KEY
from bitintent.training.encoder.finishing import vector_network

_INPUT = "One sentence's token ids, from the tokenizer in the file's metadata, as int64 [1, tokens]."


def build_onnx(model: EncoderModel) -> bytes:
    encoder = model.encoder
    network = vector_network(encoder)
    graph = OnnxGraph(network)
    for port in network.graph.input:  # so that a runtime refuses a batch, which the head would answer as one sentence
        port.type.tensor_type.shape.dim[0].dim_value = 1
    vector = graph.node("Reshape", Value(network.graph.output[0].name, np.dtype(np.float32)), [1, encoder.width])
    del network.graph.output[:]

    ids = graph.node("Reshape", Value("input_ids", np.dtype(np.int64)), [-1])
    length = graph.cast(graph.node("Shape", ids), np.float32)
    too_long = graph.node("Relu", graph.arithmetic("SUB", length, encoder.max_tokens - 1))
    words = add_words(graph, ids, model.token_words()) if model.head.verifier else None
    answer = add_head(graph, Sentence(vector, words, too_long, order=np.arange(encoder.width)), model.head)
    graph.output("scores", answer.scores, [1, len(model.intents)])
    graph.output("intent", answer.intent, [1])
    graph.output("confidence", answer.confidence, [1])
    notes = {
        CARD_KEY: json.dumps(model.card("onnx", _INPUT), sort_keys=True),
        LABELS_KEY: "\n".join(model.intents),
        TOKENIZER_KEY: encoder.tokenizer_json(),
    }
    onnx.helper.set_model_props(network, notes)
    return seal(network.SerializeToString())
