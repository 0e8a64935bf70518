"""The exception for faults that the user can mend."""


class BitintentError(Exception):
    """Bad input or a missing part. The message is one line that names the cause."""


class Foreign(BitintentError):
    """A model's file that cannot be run from text here, such as another's. A device may still time it."""
