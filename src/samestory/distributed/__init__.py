"""Runs `cluster` and `score` on Ray Data, with the functions of the local path."""

PARTITION_SIZE = 50_000
"""About how many articles one task groups."""
