"""The HTTP side: who may ask, and what they can ask for."""
