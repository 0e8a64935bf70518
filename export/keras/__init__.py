"""Exports that go through Keras: binary networks for Larq Compute Engine, and users' own Keras files."""
