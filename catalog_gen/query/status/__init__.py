"""How what is installed stands to a published catalog."""
