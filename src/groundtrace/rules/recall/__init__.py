"""How far back a model recalls, and how far back a value lies."""
