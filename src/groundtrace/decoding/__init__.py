"""Text to structure: JSON, YAML, Python reprs, XML, tables and lines."""
