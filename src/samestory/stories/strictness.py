"""The one setting of grouping."""

from samestory.errors import InputError

DEFAULT_STRICTNESS = 0.5
"""The mean link that two groups of articles need to be one story."""


def check_strictness(strictness: float) -> None:
    if not 0 < strictness < 1:
        raise InputError(f"The strictness must lie between 0 and 1, and is {strictness}.")
