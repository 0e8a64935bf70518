"""Results as people read them: their wording, and self-contained pages with plots."""
