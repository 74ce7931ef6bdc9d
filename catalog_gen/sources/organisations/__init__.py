"""An `org` source: every repository of an organisation, as its host lists them."""
