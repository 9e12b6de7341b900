"""Turns what was read into clean articles, and spots what is no article."""
