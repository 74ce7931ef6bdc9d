"""Compares what is installed with a published catalog."""
