"""Finds the credentials in a file and masks them. Everything that is shown of a file comes from the masked text."""
