"""Trains and teaches the `hd` model."""
