"""The base table, from which `hd` models start, and how it is distilled."""
