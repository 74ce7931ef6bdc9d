"""Reads the base of a review, and what differs from it."""
