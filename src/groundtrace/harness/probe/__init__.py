"""Measures how often a model recalls a record that is there, and invents one that is not."""
