"""Makes a model's verifier from its examples and the word lists of their language."""
