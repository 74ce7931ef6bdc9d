"""Reads agents' logs, and the counts made of them."""
