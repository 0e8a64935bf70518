"""Opens any model file or export as a `Predictor`."""
