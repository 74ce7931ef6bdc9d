"""Turns files into skills, recovering what their authors plainly meant."""
