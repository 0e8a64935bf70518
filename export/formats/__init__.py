"""The export formats. A new one is a module here with a `build(job) -> Built`, and a line in `FORMATS`.

`loading.kinds` says which kinds of model can be written in which.
"""

from typing import NamedTuple


class Format(NamedTuple):
    title: str
    wrappers: tuple[str, ...] = ()  # the languages that `--wrapper` takes
    has_targets: bool = False  # whether it takes `--target`, and may fill a folder


FORMATS = {
    "tflite": Format("TFLite", wrappers=("kotlin", "swift")),
    "mediapipe": Format("MediaPipe"),
    "lce": Format("LCE"),
    "onnx": Format("ONNX"),
    "native": Format("native code", wrappers=("kotlin", "swift", "javascript", "python"), has_targets=True),
}
