"""Text-LeNet, its binarized form and a binary MLP, over HD-encoded tokens (Jain et al. 2020)."""
