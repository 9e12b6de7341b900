"""Downloading pages and feeds."""
