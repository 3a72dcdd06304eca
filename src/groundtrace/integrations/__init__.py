"""Guards a running agent: one policy, and a thin adapter for each framework."""
