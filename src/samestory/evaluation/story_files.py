"""The stories that `cluster` wrote, measured against articles with a gold `story` or
`storyline`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path

from samestory.errors import InputError
from samestory.evaluation.matching import Ids, match_rows, nothing_in_common
from samestory.evaluation.stories import StoryScores, score_stories
from samestory.sources.options import DEFAULT_OPTIONS, ReadCounts, ReadOptions
from samestory.sources.reading import read_articles
from samestory.sources.tables.cells import cell_label, cell_text
from samestory.sources.tables.columns import CONTENT_FIELDS, Row, find_cell, match_columns
from samestory.sources.tables.rows import read_rows

LEVELS = ("story", "storyline")


@dataclass(frozen=True, slots=True)
class Membership:
    id: str
    story: str | None
    storyline: str | None
    origin: str

    @property
    def ids(self) -> Ids:
        return (self.id,)


@dataclass(frozen=True, slots=True)
class StoryCounts:
    without_story: int
    without_gold_story: int
    missing: int
    """Gold articles that the predictions lack. Each counts as a story of its own."""
    unlabelled: int
    """Predicted articles that the gold lacks. They are left out."""


@dataclass(frozen=True, slots=True)
class StoryEvaluation:
    scores: StoryScores
    counts: StoryCounts
    level: str
    gold_level: str
    """`story` where storylines are measured against a gold that has only stories."""


def evaluate_stories(
    predicted: Sequence[Membership], gold: Sequence[Membership], level: str | None = None
) -> StoryEvaluation:
    """The level is `story` or `storyline`; by default, the first of them that the gold has."""
    in_gold = _levels(gold)
    level = level or (in_gold or LEVELS)[0]
    gold_level = "storyline" if level == "storyline" and level in in_gold else "story"
    for rows, column in ((predicted, level), (gold, gold_level)):
        if rows and column not in _levels(rows):
            raise InputError(f"{rows[0].origin} and the rest have nothing in the column {column}.")
    group_of = attrgetter(level)
    matches, unlabelled = match_rows(predicted, gold, group_of)
    missing = sum(match is None for match in matches)
    if gold and missing == len(gold):
        raise nothing_in_common(gold[0])
    found = [group_of(match) if match else None for match in matches]
    true = [getattr(row, gold_level) for row in gold]
    return StoryEvaluation(
        score_stories(found, true),
        StoryCounts(found.count(None) - missing, true.count(None), missing, unlabelled),
        level,
        gold_level,
    )


def read_stories(path: str | Path, counts: ReadCounts | None = None) -> list[Membership]:
    """A table with the columns `id`, and `story` or `storyline`."""
    return _checked(path, list(_from_table(path, DEFAULT_OPTIONS, counts)))


def read_gold_stories(
    path: str | Path, options: ReadOptions = DEFAULT_OPTIONS, counts: ReadCounts | None = None
) -> list[Membership]:
    """Articles with a `story`, under the ids that `cluster` gives them, or ids and stories only."""
    if _holds_only_ids(path, options):
        return _checked(path, list(_from_table(path, options, counts)))
    articles = read_articles([path], options, counts)
    return _checked(path, [_membership(cell_text(a.id), a.extra, a.origin) for a in articles])


def _holds_only_ids(path: str | Path, options: ReadOptions) -> bool:
    if Path(path).is_file():
        for _, row in read_rows(path, options, ReadCounts()):
            fields = match_columns(tuple(row), options.columns)
            return bool(fields["id"]) and not any(fields[name] for name in CONTENT_FIELDS)
    return False


def _from_table(
    path: str | Path, options: ReadOptions, counts: ReadCounts | None
) -> Iterator[Membership]:
    id_name = options.columns.get("id", "id")
    for origin, row in read_rows(path, options, counts):
        if not (id_ := cell_text(find_cell(row, id_name))):
            raise InputError(f"{origin} has nothing in the column {id_name}.")
        yield _membership(id_, row, origin)


def _checked(path: str | Path, rows: list[Membership]) -> list[Membership]:
    if not _levels(rows):
        raise InputError(f"{path} has no row with a value in the column story or storyline.")
    return rows


def _levels(rows: Sequence[Membership]) -> list[str]:
    return [level for level in LEVELS if any(getattr(row, level) is not None for row in rows)]


def _membership(id_: str, row: Row, origin: str) -> Membership:
    story, storyline = (cell_label(find_cell(row, level)) for level in LEVELS)
    return Membership(id_, story, storyline, origin)
