"""`encoder` models as ONNX files."""
