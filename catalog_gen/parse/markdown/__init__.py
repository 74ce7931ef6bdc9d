"""Reads Markdown as GitHub does."""
