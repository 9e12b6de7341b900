"""Models that score a pair of articles."""
