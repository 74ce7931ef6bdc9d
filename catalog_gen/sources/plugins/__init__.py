"""Reads marketplaces and plugins."""
