"""Batches of one length each, since padding costs time and ties a result to its batch."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import TypeVar

Item = TypeVar("Item")


def batches_of_one_length(
    items: Iterable[Item], length: Callable[[Item], int], most_tokens: int
) -> Iterator[list[Item]]:
    """The longest come first. An item of more than `most_tokens` is a batch by itself."""
    for tokens, group in groupby(sorted(items, key=length, reverse=True), length):
        alike, size = list(group), max(1, most_tokens // max(1, tokens))
        yield from (alike[start : start + size] for start in range(0, len(alike), size))
