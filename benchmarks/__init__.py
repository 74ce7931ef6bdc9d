"""Measures catalog-gen, beside the site generators that could do its job. Run `python -m benchmarks --help`."""
