"""Opens a flatbuffer in LiteRT."""

from typing import Any

from ai_edge_litert.interpreter import Interpreter, OpResolverType

from bitintent.core.quiet import muted


def open_interpreter(flatbuffer: bytes, keeps_tensors: bool = False) -> Any:
    """An interpreter on one thread, ready to run. A flatbuffer that it refuses raises ValueError.

    If it `keeps_tensors`, those inside the graph can be read after a run, as its outputs can.
    """
    # A delegate would hide the tensors inside the parts that it runs.
    resolver = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES if keeps_tensors else OpResolverType.AUTO
    try:
        with muted():  # XNNPACK announces itself
            interpreter = Interpreter(
                model_content=flatbuffer,
                num_threads=1,
                experimental_op_resolver_type=resolver,
                experimental_preserve_all_tensors=keeps_tensors,
            )
            interpreter.allocate_tensors()
    except RuntimeError as error:
        raise ValueError(error) from error
    return interpreter
