"""How `worker` opens the files that need the `train` extra, and so run on this machine alone. Their input is zeros."""

from typing import TYPE_CHECKING

import numpy as np

from bitintent.core.files import read_file
from bitintent.core.modelfile import MAX_MODEL_BYTES
from bitintent.devices.programs.worker import from_scores

if TYPE_CHECKING:
    from bitintent.devices.programs.worker import Opened


def open_lce_file(path: str) -> "Opened":
    from bitintent.loading.lce import open_lce

    interpreter = open_lce(read_file(path, MAX_MODEL_BYTES), path)
    zeros = [np.zeros(*port) for port in zip(interpreter.input_shapes, interpreter.input_types, strict=True)]
    return from_scores(lambda _: interpreter.predict(zeros), None)


def open_keras_file(path: str) -> "Opened":
    """As a traced function, which is many times quicker than `predict`."""
    from bitintent.export.keras.reading import open_keras
    from bitintent.training.tensorflow_setup import tf

    network = open_keras(read_file(path, MAX_MODEL_BYTES), path)
    zeros = tf.zeros([1, *tuple(network.inputs[0].shape)[1:]], network.inputs[0].dtype)
    run = tf.function(lambda given: network(given, training=False), autograph=False).get_concrete_function(zeros)
    return from_scores(lambda _: run(zeros).numpy(), None)
