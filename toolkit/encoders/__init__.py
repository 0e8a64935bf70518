"""Sentence encoders: run in ONNX, classified over, and distilled with PyTorch."""
