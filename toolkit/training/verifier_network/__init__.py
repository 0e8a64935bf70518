"""Learns the network that all verifiers share. It is run when the word lists or the way of training change."""
