"""Lints prompts for wording that raises fabrication."""
