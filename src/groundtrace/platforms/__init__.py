"""Trace stores: pull their traces, and put the results back as scores. One file a platform."""
