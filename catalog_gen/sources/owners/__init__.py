"""CODEOWNERS, as each git host reads it."""
