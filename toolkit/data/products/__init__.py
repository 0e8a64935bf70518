"""The training files of other products, a module for each."""
