"""Trains Text-LeNet and the binary networks with Keras and Larq."""
