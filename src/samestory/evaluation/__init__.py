"""Measures predictions against gold labels."""
