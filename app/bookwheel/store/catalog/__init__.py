"""Titles and copies."""
