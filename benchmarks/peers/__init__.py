"""The other classifiers that `compare` trains and measures."""
