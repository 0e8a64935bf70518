"""From text to what models read: folded symbols, words, n-grams and tokens."""
