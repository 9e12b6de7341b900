"""Chooses the original among reprints, and the article that best stands for a story."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from samestory.models.protocol import Rows
from samestory.stories.candidates import pair_cosines
from samestory.stories.grouping import centres_of
from samestory.stories.windows import Days

_TITLE_LENGTHS = (25, 120)
_ROWS_AT_ONCE = 8192


def originals(reprints: Rows, days: Days, has_time: NDArray[np.bool_], lengths: Rows) -> Rows:
    """For each row, the earliest of its reprints, and then the longest.

    A date without a time counts as the end of its day, so that it never comes first by default.
    """
    return best_of_each(reprints, np.nan_to_num(days + ~has_time, nan=np.inf), -lengths)


def leads(story: Rows, is_copy: NDArray[np.bool_], merit: NDArray[np.floating]) -> Rows:
    """For each row, its story's lead. The merit is `centrality` plus `presentability`."""
    return best_of_each(story, is_copy, -merit)


def best_of_each(labels: Rows, *keys: NDArray[np.generic]) -> Rows:
    """For each row, the row of its label that sorts first by the keys."""
    ranking = np.lexsort((*reversed(keys), labels))
    present, firsts = np.unique(labels[ranking], return_index=True)
    best: Rows = ranking[firsts][np.searchsorted(present, labels)]
    return best


def centrality(vectors: NDArray[np.int8], rows: Rows, story: Rows) -> NDArray[np.float32]:
    """Each row's cosine with the centre of its story."""
    _, story, sizes = np.unique(story, return_inverse=True, return_counts=True)
    members = rows[np.argsort(story, kind="stable")]
    centres = centres_of(vectors, members, np.cumsum(sizes) - sizes, sizes)
    cosines = np.ones(len(rows), np.float32)
    shared = np.flatnonzero(sizes[story] > 1)
    for part in np.array_split(shared, 1 + len(shared) // _ROWS_AT_ONCE):
        both, own = (
            np.concatenate([vectors[rows[part]], centres[story[part]]]),
            np.arange(len(part)),
        )
        cosines[part] = pair_cosines(both, own, own + len(part))
    return cosines


def presentability(titles: Sequence[str], text_lengths: Rows) -> NDArray[np.float64]:
    """A lead should have a headline that states the news, and something to read under it."""
    lengths = np.array([len(title.encode()) for title in titles])
    letters = np.array([len(title) for title in titles])
    teasing = np.array([title.isupper() or title.endswith(("?", "…", "...")) for title in titles])
    fitting = (lengths >= _TITLE_LENGTHS[0]) & (letters <= _TITLE_LENGTHS[1])
    merit: NDArray[np.float64] = (
        1.0 * (letters > 0) + 0.2 * fitting - 0.15 * teasing + 0.1 * (text_lengths > 0)
    )
    return merit
