"""The slot tagger, and the kernel that parses a sentence into commands with it."""
