"""The exception for faults that the user can mend."""


class BitintentError(Exception):
    """Bad input or a missing part. The message is one line that names the cause."""


class Foreign(BitintentError):
    """A model's file that bitintent did not write, and so cannot feed with text. It can still be timed."""
