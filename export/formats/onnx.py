"""An encoder and its head as one ONNX file."""

from bitintent.core.extras import require
from bitintent.export.job import Built, Job
from bitintent.export.parity import check_file

_GENERATED = 100  # an encoder takes milliseconds a sentence


def build(job: Job) -> Built:
    require("onnx", "an ONNX export")
    from bitintent.export.onnx.file import build_onnx
    from bitintent.models.encoder.model import EncoderModel

    assert isinstance(job.model, EncoderModel)
    content = build_onnx(job.model)
    texts = [*job.sentences, *job.generated[:_GENERATED]]
    check_file(job.model, content, texts)
    return Built({job.output: content}, len(texts))
