"""Finds the keys in a data file that have near-duplicates."""
