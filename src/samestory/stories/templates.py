"""Finds the headlines that an outlet fills in like a form: "Weather for Leeds: rain all day".

Such articles share nearly all their words, and only what fills the slots tells them apart.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from samestory.models.protocol import Rows
from samestory.stories.details import NO_OUTLET, Details
from samestory.stories.linkage import components
from samestory.stories.windows import Days

# A number, a character of a script without spaces, or a word.
_TOKEN = re.compile(
    r"\d+(?:[.,]\d+)*|[\u3040-\u9fff]|[^\s\d!-/:-@\[-`{-~«»\u2010-\u9fff\uff00-\uff65]+"
)
_LONGEST_TITLE = 200
_FILLINGS = 3
"""A frame is a template once one outlet has filled it in this many ways, or on as many days."""
_LEAST_FRAME = 0.6
_LEAST_COSINE = 0.4
_SERIES_DAYS = 4
_ANOTHER_DAY = 0.5


@dataclass(frozen=True)
class Templates:
    labels: Rows
    """A number that the articles of one template share, or -1."""
    is_series: NDArray[np.bool_]
    """Whether the article's template comes back for days."""
    details: Details
    days: Days

    def differ(self, left: Rows, right: Rows) -> NDArray[np.bool_]:
        """Whether each pair fills one template in two ways."""
        differ: NDArray[np.bool_] = (self.labels[left] == self.labels[right]) & (
            self.labels[left] >= 0
        )
        pairs = zip(left[differ].tolist(), right[differ].tolist(), strict=True)
        differ[differ] = [self._differ(a, b) for a, b in pairs]
        return differ

    def _differ(self, a: int, b: int) -> bool:
        details = self.details
        one, other = _tokens(details.titles[a]), _tokens(details.titles[b])
        slots = [
            [own[token] for token in own.keys() - rest]
            for own, rest in ((one, other), (other, one))
        ]
        if any(slots[0]) and any(slots[1]):
            return True
        # Other words may be synonyms, and a number may be a toll that rose. So these differ only
        # as the editions of a series do, unless one article was merely given a new date.
        redated = one == other and details.lengths[a] and details.openings[a] == details.openings[b]
        return self.is_series[a] and abs(self.days[a] - self.days[b]) > _ANOTHER_DAY and not redated


def may_share_a_template(
    details: Details, left: Rows, right: Rows, cosines: NDArray[np.float32] | float = 1
) -> NDArray[np.bool_]:
    """Only an outlet's own articles can: two outlets often word one headline nearly alike."""
    outlets = details.outlets[left]
    own: NDArray[np.bool_] = (outlets == details.outlets[right]) & (outlets != NO_OUTLET)
    return own & (cosines >= _LEAST_COSINE)


def find_templates(details: Details, days: Days, alike: Iterable[tuple[Rows, Rows]]) -> Templates:
    """From batches of pairs that may share one."""
    outlets, titles = details.outlets, details.titles
    fillers: defaultdict[tuple[int, str], set[int]] = defaultdict(set)
    for left, right in alike:
        tokens = cache(_tokens.__wrapped__)
        for a, b in zip(left.tolist(), right.tolist(), strict=True):
            if frame := _frame(tokens(titles[a]), tokens(titles[b])):
                fillers[outlets[a], frame].update((a, b))
    whole_days = np.nan_to_num(days) // 1
    families = [
        list(rows)
        for rows in fillers.values()
        if len({(titles[row], whole_days[row]) for row in rows}) >= _FILLINGS
    ]
    members = np.array([row for rows in families for row in rows], np.int64)
    firsts = np.array([rows[0] for rows in families for _ in rows], np.int64)
    labels = np.full(len(days), -1)
    labels[members] = components(len(days), firsts, members)[members]
    dated = np.unique(np.column_stack([labels[members], whole_days[members]]), axis=0)
    found, counts = np.unique(dated[:, 0], return_counts=True)
    return Templates(labels, np.isin(labels, found[counts >= _SERIES_DAYS]), details, days)


def _frame(one: dict[str, bool], other: dict[str, bool]) -> str | None:
    """What two headlines share, if that is most of each and in one order. Where one only adds
    words to the other, it is a revision."""
    shared = [token for token in one if token in other]
    lengths = len(one), len(other)
    if len(shared) < _LEAST_FRAME * max(lengths) or len(shared) == min(lengths) < max(lengths):
        return None
    return " ".join(shared) if shared == [token for token in other if token in one] else None


@lru_cache(maxsize=4096)
def _tokens(title: str) -> dict[str, bool]:
    """The distinct tokens in lower case and in order, and whether each could be a name."""
    found = _TOKEN.findall(title[:_LONGEST_TITLE])
    return {token.lower(): not (token.islower() or token[0].isdigit()) for token in found}
