"""Describes what each agent does, in one module for each."""
