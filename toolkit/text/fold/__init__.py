"""Turns UTF-8 into symbols, with case, marks and separators folded. Every model reads text this way."""
