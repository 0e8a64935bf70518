"""Trains the slot tagger, and distils the context network from which it starts."""
