"""Counts in words."""


def counted(count: int, noun: str, plural: str = "") -> str:
    """`1 article`, `1,200 articles`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
