"""Ranks skills for a search or a request."""
