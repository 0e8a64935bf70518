"""Writes a TFLite graph, and runs one in LiteRT. Importing this where LiteRT is missing says what to do."""

from bitintent.core.extras import require_litert

require_litert()
