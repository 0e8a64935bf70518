"""Judges data and models."""
