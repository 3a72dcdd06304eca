"""Checks the checkers: blind samples, people's labels, and what they say about each rule and judge."""
