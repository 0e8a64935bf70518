"""Hyperdimensional encoding of character n-grams, with an item memory that is random, not learned."""
