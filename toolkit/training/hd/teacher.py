"""What a teacher adds to a task: vectors for its sentences and, from a classifier, labels for unlabelled ones."""

import os
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from bitintent.core.errors import BitintentError
from bitintent.core.hub import short_name
from bitintent.data.examples import read_sentences
from bitintent.models.scoring import unit
from bitintent.training.encoder.finding import find_encoder, is_classifier
from bitintent.training.options import Options
from bitintent.training.task import OUTSIDE, Task, by_label

CURE = "train without --teacher"
_ASKED, _LEAST_ASKED = 20_000, 40  # sentences in all, and of each intent. More would add time and little else


class Taught(NamedTuple):
    """A teacher's unit vectors for some of a task's sentences."""

    teacher: str  # its short name
    sentences: np.ndarray  # rising numbers of those that the teacher was asked about, each of which has an intent
    vectors: np.ndarray

    def among(self, sentences: np.ndarray) -> Self:
        """For some of the task's `sentences`, numbered as they stand there."""
        _, places, own = np.intersect1d(sentences, self.sentences, assume_unique=True, return_indices=True)
        return type(self)(self.teacher, places, self.vectors[own])


def consult(task: Task, options: Options) -> tuple[Task, Taught]:
    """The task with the teacher's answers, if it gives any, and its vectors."""
    name = os.fspath(options.teacher or "")
    if is_classifier(name, CURE):
        return _ask_classifier(name, task, options)
    if options.unlabelled is not None:
        raise BitintentError("--unlabelled needs a --teacher that is a fine-tuned classifier, to label it")
    random = np.random.default_rng(options.seed)
    intents = by_label(task.labels - OUTSIDE)[1:]
    most = len(task.texts) if len(task.texts) <= _ASKED else max(_LEAST_ASKED, _ASKED // len(intents))
    asked = np.sort(np.concatenate([random.permutation(members)[:most] for members in intents]))
    encoder = find_encoder(name, CURE, quick=True)
    vectors = encoder.embed([task.texts[index] for index in asked], options.progress, in_batches=True)
    return task, Taught(short_name(name), asked, unit(vectors))


def _ask_classifier(name: str, task: Task, options: Options) -> tuple[Task, Taught]:
    traffic = (
        sorted(set(read_sentences(options.unlabelled)) - set(task.texts)) if options.unlabelled is not None else []
    )
    from bitintent.training.encoder.pretrained import Classifier, best_device

    classifier = Classifier.load(name).to(best_device())
    if strange := [label for label in classifier.labels if label not in task.intents]:
        raise BitintentError(
            f"{name} has the label {strange[0]!r}, and the data has no such intent. Give the data an example of "
            "each of its labels, or name them in its config.json under id2label"
        )
    texts = [*task.texts[: task.examples], *traffic, *task.texts[task.examples :]]
    count = len(classifier.labels)
    outputs = classifier.embed(texts, options.progress)
    answers = np.array(list(map(task.intents.index, classifier.labels)), np.int32)[outputs[:, :count].argmax(axis=1)]
    end = task.examples + len(traffic)
    labels = np.concatenate([task.labels[: task.examples], answers[task.examples : end], task.labels[task.examples :]])
    asked = np.flatnonzero(labels != OUTSIDE)
    task = replace(task, texts=texts, labels=labels, examples=end, traffic=len(traffic), answers=answers)
    return task, Taught(short_name(name), asked, unit(outputs[asked, count:]))
