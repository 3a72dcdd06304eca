"""The tool side: the guard, its signals, the record of executions, and no-data replies."""
