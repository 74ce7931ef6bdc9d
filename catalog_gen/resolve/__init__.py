"""Relates skills to each other: who shadows whom, who names whom."""
