"""A binary network for Larq Compute Engine."""

from bitintent.export.job import Built, Job
from bitintent.export.keras.lce import build_lce
from bitintent.export.parity import check_file
from bitintent.models.lenet.binary import BinaryNet


def build(job: Job) -> Built:
    assert isinstance(job.model, BinaryNet)
    content = build_lce(job.model)
    check_file(job.model, content, job.texts)
    layers = dict.fromkeys([*job.model.encoder.names(), "classifier"], "binary")
    return Built({job.output: content}, len(job.texts), layers)
