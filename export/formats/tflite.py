"""A `.tflite` for stock runtimes, which takes text."""

from bitintent.export.job import Built, Job
from bitintent.export.parity import check_file
from bitintent.export.tflite import file
from bitintent.export.tflite.tagger.parity import check_spans
from bitintent.export.wrappers import wrap_tflite


def build(job: Job) -> Built:
    wrappers = wrap_tflite(job)
    content = file.build_tflite(job.model)
    check_file(job.model, content, job.texts)
    check_spans(job.model, content, job.texts)
    return Built({job.output: content, **wrappers}, len(job.texts))
