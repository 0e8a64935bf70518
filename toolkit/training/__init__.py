"""Makes models. Each kind has a folder, and the modules here are what they share."""
