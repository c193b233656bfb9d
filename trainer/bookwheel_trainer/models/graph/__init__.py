"""LightGCN, in PyTorch."""
