"""From PyTorch to int8 ONNX that takes one sentence's ids and gives its vector."""

import logging
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
from onnxruntime.quantization import QuantType, quantize_dynamic

from bitintent.core.quiet import muted
from bitintent.models.encoder.runtime import MAX_TOKENS, TOKENIZER_KEY, OnnxEncoder
from bitintent.training.encoder.pretrained import Pretrained, torch

OPSET = 18


def to_onnx(encoder: Pretrained) -> OnnxEncoder:
    """The tokenizer is also inside the network's file, which therefore stands alone."""
    example = encoder.cpu().eval().pad(encoder.tokenize(["turn the lights on"]))[0]
    length = torch.export.Dim("tokens", max=MAX_TOKENS)
    logging.disable(logging.WARNING)
    try:
        with TemporaryDirectory() as folder, muted(), warnings.catch_warnings(action="ignore"):
            options = {"input_names": ["input_ids"], "output_names": ["vector"], "dynamic_shapes": [{1: length}]}
            network = torch.onnx.export(encoder, (example,), opset_version=OPSET, **options).model_proto
            del network.graph.value_info[:]
            for node in network.graph.node:
                del node.metadata_props[:]  # they hold stack traces, with this machine's paths
            # Seven bits for weights, since x86 CPUs without VNNI saturate on eight.
            quantize_dynamic(
                network, Path(folder, "int8"), per_channel=True, reduce_range=True, weight_type=QuantType.QInt8
            )
            network = onnx.load(Path(folder, "int8"))
    finally:
        logging.disable(logging.NOTSET)
    onnx.helper.set_model_props(network, {TOKENIZER_KEY: encoder.tokenizer.to_str()})
    return OnnxEncoder(network.SerializeToString(), encoder.tokenizer.to_str())
