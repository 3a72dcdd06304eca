"""One file a command. Each has `command`: a function, or a `typer.Typer` for a group.

All of them are imported for `--help`, so they import the library inside their functions.
"""
