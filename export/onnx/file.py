"""An `encoder` model as one ONNX file: its network, its head, its labels and its tokenizer."""

import json
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from bitintent.loading.onnx import CARD_KEY, LABELS_KEY, seal
from bitintent.models.encoder.model import EncoderModel
from bitintent.models.encoder.runtime import TOKENIZER_KEY

_INPUT = "One sentence's token ids, from the tokenizer in the file's metadata, as int64 [1, tokens]."


def build_onnx(model: EncoderModel) -> bytes:
    """It uses only ops whose form is the same in every opset from 11, since the encoder's may be any."""
    network, head, width = onnx.load_from_string(model.encoder.network), model.head, model.encoder.width
    graph = network.graph

    def op(kind: str, *inputs: Any, name: str | None = None, **attributes: Any) -> str:
        names = []
        for item in inputs:
            names.append(item if isinstance(item, str) else f"bitintent_constant_{len(graph.initializer)}")
            if not isinstance(item, str):
                graph.initializer.append(numpy_helper.from_array(np.asarray(item), names[-1]))
        output = name or f"bitintent_{len(graph.node)}"
        graph.node.append(
            helper.make_node(kind, names, [output] + [f"{output}_order"] * (kind == "TopK"), **attributes)
        )
        return output

    states = op("Reshape", graph.output[0].name, [1, -1, width])
    if model.encoder.pooling == "first":
        states = op("Gather", states, [0], axis=1)
    vector = op("LpNormalization", op("Flatten", op("GlobalAveragePool", op("Transpose", states, perm=[0, 2, 1]))))
    prototypes = op("Cast", head.prototypes.array()[:, :width].T, to=TensorProto.FLOAT)
    scores = op("Div", op("MatMul", vector, prototypes), np.float32(head.norm), name="scores")

    steepness, edge, margin, bias = head.calibration
    slopes = np.array([[steepness, margin], [0, -margin]], "f4")
    offsets = np.array([-steepness * edge, bias], "f4")
    chances = op("Sigmoid", op("Add", op("MatMul", op("TopK", scores, [2]), slopes), offsets))
    confidence = op("Mul", *(op("Gather", chances, index, axis=1) for index in (0, 1)), name="confidence")
    top = op("Cast", op("ArgMax", scores, axis=1, keepdims=0), to=TensorProto.INT32)
    op("Where", op("Less", confidence, np.float32(head.threshold)), np.int32(-1), top, name="intent")

    del graph.output[:]
    outputs = {
        "scores": (TensorProto.FLOAT, [1, len(head.intents)]),
        "intent": (TensorProto.INT32, [1]),
        "confidence": (TensorProto.FLOAT, [1]),
    }
    graph.output.extend(helper.make_tensor_value_info(name, *form) for name, form in outputs.items())
    card = model.card("onnx", _INPUT)
    notes = {
        CARD_KEY: json.dumps(card, sort_keys=True),
        LABELS_KEY: "\n".join(head.intents),
        TOKENIZER_KEY: model.encoder.tokenizer_json(),
    }
    helper.set_model_props(network, notes)
    return seal(network.SerializeToString())
