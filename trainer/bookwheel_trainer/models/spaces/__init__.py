"""Vectors for works from what their records say: of their text, and of the next loan."""
