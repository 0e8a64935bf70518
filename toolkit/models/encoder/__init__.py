"""The `encoder` model: a head over a sentence encoder in ONNX."""
