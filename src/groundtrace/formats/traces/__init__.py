"""Traces: each envelope gives spans, each convention turns a span into a step, and steps join into conversations."""
