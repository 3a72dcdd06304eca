"""`groundtrace serve`: receives traces, checks them, shows the findings and sends alerts. Needs the `server` extra."""
