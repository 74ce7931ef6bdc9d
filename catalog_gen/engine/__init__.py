"""Puts the rendered site inside MkDocs. Only the `mkdocs_*` modules import it."""
