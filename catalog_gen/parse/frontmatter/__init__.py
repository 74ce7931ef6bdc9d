"""A skill file's fields: reading them, and fixing them."""
