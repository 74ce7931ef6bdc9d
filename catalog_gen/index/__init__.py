"""The machine-readable index."""
