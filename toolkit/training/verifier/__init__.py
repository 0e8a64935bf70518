"""Makes a model's verifier from its examples, and learns the network that all verifiers share."""
