"""Recognise the text of a section page: a list of teasers for other articles."""

from samestory.cleaning.credits import STOPS
from samestory.cleaning.cues import letters, size, words

_ELLIPSES = ("…", "...", "[…]", "[...]")
_MIN_TEASERS = 3
_MAX_TEASER = 450
_REACH = 6000


def is_teaser_list(text: str, generic_title: bool) -> bool:
    """Whether teasers follow one another, or headlines do under a section's or outlet's name."""
    if not generic_title and not _ends_teaser(text[-40:]):
        return False
    sample = text[:_REACH]
    lines = [line for line in sample.split("\n") if line]
    teasers = sum(
        _ends_teaser(line[-40:]) or (generic_title and line.endswith(_ELLIPSES)) for line in lines
    )
    if teasers >= max(_MIN_TEASERS, size(sample) / _MAX_TEASER):
        return True
    headlines = sum(20 < size(line) < 140 and not line.endswith(STOPS) for line in lines)
    return generic_title and headlines >= max(_MIN_TEASERS + 1, 0.45 * len(lines))


def _ends_teaser(ending: str) -> bool:
    if ending.endswith(".") and not ending.endswith("..."):
        return False
    for stop in ("\n", ".", "…", "。", "!", "?"):
        ending = ending.rstrip(".… ").rpartition(stop)[2]
    return letters(ending) in words("more")
