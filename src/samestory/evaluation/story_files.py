"""The stories that `cluster` wrote, measured against articles with a gold `story`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from samestory.errors import InputError
from samestory.evaluation.labels import NULL_WORDS
from samestory.evaluation.matching import Ids, match_rows, nothing_in_common
from samestory.evaluation.stories import StoryScores, score_stories
from samestory.sources.columns import CONTENT_FIELDS, Row, find_column, match_columns
from samestory.sources.options import DEFAULT_OPTIONS, ReadCounts, ReadOptions
from samestory.sources.pairs import cell_text
from samestory.sources.reading import read_articles
from samestory.sources.tables import read_rows

_find_column = lru_cache(maxsize=256)(find_column)


@dataclass(frozen=True, slots=True)
class Membership:
    id: str
    story: str | None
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


def evaluate_stories(
    predicted: Sequence[Membership], gold: Sequence[Membership]
) -> StoryEvaluation:
    matches, unlabelled = match_rows(predicted, gold, lambda row: row.story)
    missing = sum(match is None for match in matches)
    if gold and missing == len(gold):
        raise nothing_in_common(gold[0])
    found = [match.story if match else None for match in matches]
    true = [row.story for row in gold]
    return StoryEvaluation(
        score_stories(found, true),
        StoryCounts(found.count(None) - missing, true.count(None), missing, unlabelled),
    )


def read_stories(path: str | Path, counts: ReadCounts | None = None) -> list[Membership]:
    """A table with the columns `id` and `story`."""
    return _checked(path, list(_from_table(path, DEFAULT_OPTIONS, counts or ReadCounts())))


def read_gold_stories(
    path: str | Path, options: ReadOptions = DEFAULT_OPTIONS, counts: ReadCounts | None = None
) -> list[Membership]:
    """Articles with a `story`, under the ids that `cluster` gives them, or ids and stories only."""
    counts = counts or ReadCounts()
    if _holds_only_ids(path, options):
        return _checked(path, list(_from_table(path, options, counts)))
    articles = read_articles([path], options, counts)
    return _checked(
        path, [Membership(cell_text(a.id), _story(a.extra), a.origin) for a in articles]
    )


def _holds_only_ids(path: str | Path, options: ReadOptions) -> bool:
    if Path(path).is_file():
        for _, row in read_rows(path, options):
            fields = match_columns(tuple(row), options.columns)
            return bool(fields["id"]) and not any(fields[name] for name in CONTENT_FIELDS)
    return False


def _from_table(path: str | Path, options: ReadOptions, counts: ReadCounts) -> Iterator[Membership]:
    id_name = options.columns.get("id", "id")
    for origin, row in read_rows(path, options, counts):
        if not (id_ := cell_text(_cell(row, id_name))):
            raise InputError(f"{origin} has nothing in the column {id_name}.")
        yield Membership(id_, _story(row), origin)


def _checked(path: str | Path, rows: list[Membership]) -> list[Membership]:
    if all(row.story is None for row in rows):
        raise InputError(f"{path} has no row with a value in the column story.")
    return rows


def _story(row: Row) -> str | None:
    story = cell_text(_cell(row, "story"))
    return None if story.lower() in NULL_WORDS else story


def _cell(row: Row, name: str) -> object:
    return row[name] if name in row else row.get(_find_column(tuple(row), name) or name)
