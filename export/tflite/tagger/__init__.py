"""The slot tagger as TFLite builtin ops. It finds the same spans as the kernel in `models/tagger`."""
