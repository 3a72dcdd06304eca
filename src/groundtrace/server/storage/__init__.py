"""The SQLite database: its format, and what is read from it and written to it."""
