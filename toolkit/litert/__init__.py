"""Writes a TFLite graph, and runs one in LiteRT."""
