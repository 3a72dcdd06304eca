"""For each framework, `drive`: runs the real thing with a scripted model."""
