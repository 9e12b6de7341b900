"""Line predictions up with gold rows, where either may be missing or repeated."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import Protocol, TypeVar

from samestory.errors import InputError

Ids = tuple[str, ...]


class Row(Protocol):
    @property
    def ids(self) -> Ids: ...

    @property
    def origin(self) -> str: ...


Predicted = TypeVar("Predicted", bound=Row)


def match_rows(
    predictions: Iterable[Predicted], gold: Iterable[Row], answer: Callable[[Predicted], object]
) -> tuple[list[Predicted | None], int]:
    """Each gold row's prediction, and the number of predictions that no gold row names.

    Ids match as written or, failing that, swapped. Repeats are matched in turn, so that a file
    scored row by row is measured row by row.
    """
    offered: defaultdict[Ids, list[Predicted]] = defaultdict(list)
    for prediction in predictions:
        offered[prediction.ids].append(prediction)

    taken: Counter[Ids] = Counter()
    matches: list[Predicted | None] = []
    for row in gold:
        ids = row.ids if row.ids in offered else row.ids[::-1]
        if repeats := offered.get(ids):
            matches.append(repeats[min(taken[ids], len(repeats) - 1)])
            taken[ids] += 1
        else:
            matches.append(None)

    for ids, count in taken.items():
        first = offered[ids][0]
        for spare in offered[ids][count:]:
            if answer(spare) != answer(first):
                raise InputError(
                    f"{spare.origin}: there is a different prediction for {name_ids(ids)} at "
                    f"{first.origin}. Keep one of the two rows."
                )
    return matches, sum(len(rows) for ids, rows in offered.items() if ids not in taken)


def name_ids(ids: Ids) -> str:
    return " and ".join(map(repr, ids))


def nothing_in_common(first_gold: Row) -> InputError:
    return InputError(
        f"{first_gold.origin}: nothing is predicted for {name_ids(first_gold.ids)}, "
        "nor for any other gold row. Do the two files use the same ids?"
    )
