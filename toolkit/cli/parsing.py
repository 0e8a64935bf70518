"""The commands for slots and their values."""
