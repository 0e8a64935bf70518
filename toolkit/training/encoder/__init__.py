"""Finds, converts and distils sentence encoders, and trains heads over them."""
