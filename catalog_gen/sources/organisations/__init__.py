"""Reads an `org` source, which is every repository that the host lists for an organisation."""
