"""The ways in which a reported action is held against the calls: one file a way."""
