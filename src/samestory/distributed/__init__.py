"""Runs `cluster` and `score` on Ray, with the functions of the local path."""

PARTITION_SIZE = 50_000
"""How many articles' encodings lie together in one shard."""
