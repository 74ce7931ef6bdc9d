"""The JSON of marketplaces and plugins."""
