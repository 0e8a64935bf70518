"""The tables of bitintent's own figures."""
