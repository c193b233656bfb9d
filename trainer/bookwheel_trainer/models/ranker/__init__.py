"""Fit the scorer of the blend: a weight for each signal, and a small network over them."""
