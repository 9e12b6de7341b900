"""The SemEval scale: 1 (same story) to 4 (unrelated)."""

from bisect import bisect_right

DIMENSIONS = ("geography", "entities", "time", "narrative", "style", "tone")
LABELS = ("same", "close", "different", "unrelated")
CUTS = (1.5, 2.5, 3.5)


def label_of(score: float) -> str:
    """The class of a score. A score that lies on a cut goes up."""
    return LABELS[bisect_right(CUTS, score)]
