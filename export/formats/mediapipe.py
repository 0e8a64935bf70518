"""A `.tflite` for MediaPipe's `TextClassifier`."""

import re

from bitintent.export.job import Built, Job
from bitintent.export.tflite.mediapipe import build_mediapipe, check_tokenizer
from bitintent.loading.opening import open_model


def build(job: Job) -> Built:
    content = build_mediapipe(job.model)
    # MediaPipe takes only well-formed text, and loses long words, so the generated texts are not for it.
    texts = list(job.sentences)
    for intent in job.model.intents:
        words = re.sub(r"[\W_]+", " ", intent)[:30]
        texts += [words, f"What's {words}, PLEASE?"]
    check_tokenizer(job.model, open_model(content, "the export"), texts)
    return Built({job.output: content}, len(texts))
