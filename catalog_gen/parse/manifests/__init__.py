"""Reads the JSON of marketplaces and plugins."""
