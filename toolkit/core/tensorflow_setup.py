"""The one place that imports TensorFlow and Larq: with the Keras that Larq needs, and without their logs."""

import logging
import os
from importlib import import_module
from types import ModuleType

from bitintent.core.errors import BitintentError
from bitintent.core.extras import require, require_lce
from bitintent.core.quiet import muted

require("train", "training")
os.environ["TF_USE_LEGACY_KERAS"] = "1"
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# oneDNN splits its sums by the number of cores, so the same seed would give another model on fewer.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
with muted():
    import tensorflow as tf

    # `tf.keras` itself has another name once anything has imported `tensorflow.keras`, as Larq does.
    if not tf.keras.layers.Layer.__module__.startswith("tf_keras"):
        raise BitintentError(
            "TensorFlow is already using Keras 3, which Larq does not support. "
            "Set TF_USE_LEGACY_KERAS=1 before importing it"
        )
    import larq

    tf.get_logger().setLevel(logging.ERROR)
    logging.getLogger("larq").setLevel(logging.ERROR)
    tf.constant(0)  # the search for devices logs too


def import_lce() -> ModuleType:
    require_lce()
    with muted():
        return import_module("larq_compute_engine")


__all__ = ["import_lce", "larq", "tf"]
