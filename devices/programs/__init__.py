"""The programs that run on a device and time a model there."""
