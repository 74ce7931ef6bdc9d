"""The `catalog-gen` command."""
