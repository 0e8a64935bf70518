"""The exception for faults that the user can mend."""


class BitintentError(Exception):
    """Bad input or a missing part. The message is one line that names the cause."""
