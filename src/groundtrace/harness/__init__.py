"""Finds the risk before the traffic does: a prompt lint, a search for look-alike keys, and a probe of a model."""
