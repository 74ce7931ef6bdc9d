"""A skill file's fields: reading them, and mending them."""
