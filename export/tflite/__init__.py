"""Models as graphs of TFLite builtin ops, for LiteRT and MediaPipe."""
