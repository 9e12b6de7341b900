"""Groups articles into stories."""

DEFAULT_STRICTNESS = 0.5
"""The mean link that two groups of articles need to be one story."""
