"""The default model: a binary network over learned hyperdimensional token codes."""
