"""Opens a flatbuffer in LiteRT."""

from typing import Any

from ai_edge_litert.interpreter import Interpreter

from bitintent.core.quiet import muted


def open_interpreter(flatbuffer: bytes) -> Any:
    """An interpreter on one thread, ready to run. A flatbuffer that it refuses raises ValueError."""
    try:
        with muted():  # XNNPACK announces itself
            interpreter = Interpreter(model_content=flatbuffer, num_threads=1)
            interpreter.allocate_tensors()
    except RuntimeError as error:
        raise ValueError(error) from error
    return interpreter
