"""From a stream of articles to each one's place in a story."""

import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samestory.article import Article
from samestory.cleaning.collection import drafts_and_revisions
from samestory.models.protocol import Encoded, Model, Rows
from samestory.progress import track
from samestory.stories import leads
from samestory.stories.details import Details
from samestory.stories.grouping import group
from samestory.stories.leads import best_of_each
from samestory.stories.members import Placement
from samestory.stories.results import Stories
from samestory.stories.shards import Sharded, Vectors, map_runs, map_vectors, rows_of_runs
from samestory.stories.spill import encode_collection
from samestory.stories.storylines.linking import link_stories
from samestory.stories.storylines.profiles import PROFILE, Profiles, profile_stories

_ROWS_AT_ONCE = 16_384


class Places(NamedTuple):
    """A column for each finding, with a row for each encoded article."""

    story: Rows
    """Its rank by size, from 1. It is 0 for a row that was not placed."""
    size: Rows
    storyline: Rows
    lead: Rows
    original: Rows
    """The row that it reprints, or its own."""


def cluster_articles(articles: Iterable[Article], model: Model, strictness: float) -> Stories:
    """Drafts are encoded while reading goes on, and those that lose boilerplate once more."""
    placements: list[Placement] = []
    positions: list[int] = []  # of the article in each encoded row

    def to_encode() -> Iterator[Article]:
        for position, article in drafts_and_revisions(track(articles, "Reading and encoding")):
            placements[position : position + 1] = [Placement.of(article)]
            if not article.problem:
                positions.append(position)
                yield article

    with ExitStack() as files:
        encoded = encode_collection(model, to_encode(), files)
        placed, rows = [placements[at] for at in positions], np.arange(len(positions))
        latest = rows[best_of_each(np.array(positions), -rows) == rows]
        positions.clear()
        details = Details.of([p.article for p in placed], (p.text_length for p in placed))
        ids = id_hashes(p.article.id for p in placed)
        places = place(encoded, latest, details, ids, strictness)
    numbers = list(range(len(placed) + 1))  # so that a story's members share their integers
    for row in latest.tolist():
        placement, original = placed[row], places.original[row]
        placement.story, placement.story_size = (
            numbers[places.story[row]],
            numbers[places.size[row]],
        )
        placement.storyline = numbers[places.storyline[row]]
        placement.lead = bool(places.lead[row] == row)
        if original != row:
            placement.copy_of = placed[original].article.id
    return Stories(placements)


def place(
    encoded: Encoded | Sharded, rows: Rows, details: Details, ids: Rows, strictness: float
) -> Places:
    """Everything that `cluster` finds out about these rows, on one machine or on Ray."""
    places = Places(*np.zeros((len(Places._fields), len(ids)), np.int64))
    if not len(rows):
        return places
    contents = _content_hashes(encoded.vectors, rows)
    order = rows[np.lexsort((ids[rows], encoded.days[rows], contents))]
    grouping = group(encoded, order, strictness, details)
    reprints, (story, sizes) = grouping.reprints, number_by_size(grouping.story)
    del grouping

    own = details[order]
    original = leads.originals(reprints, encoded.days[order], own.has_time, own.lengths)
    merit, profiles = _describe(encoded, order, story, sizes)
    merit += leads.presentability(own.titles.tolist(), own.lengths)
    lead = leads.leads(story, original != np.arange(len(order)), merit)
    found = story + 1, sizes[story], link_stories(profiles)[story] + 1, order[lead], order[original]
    for column, values in zip(places, found, strict=True):
        column[order] = values
    return places


def _describe(
    encoded: Encoded | Sharded, order: Rows, story: Rows, sizes: Rows
) -> tuple[NDArray[np.float32], Profiles]:
    """Each article's centrality, and each story's profile."""
    by_story, starts = np.argsort(story, kind="stable"), np.cumsum(sizes) - sizes
    runs = order[by_story], starts, sizes
    if isinstance(encoded, Sharded):
        batches = map_runs(encoded.vectors, encoded.vectors.map_encoded, _describe_runs, *runs)
    else:
        batches = iter([(np.arange(len(sizes)), _describe_runs(encoded, *runs))])
    cosines, profiles = np.empty(len(order), np.float32), np.empty(len(sizes), PROFILE)
    for batch, described in batches:
        cosines[rows_of_runs(by_story, starts[batch], sizes[batch])], profiles[batch] = described
    return cosines, profiles


def _describe_runs(
    encoded: Encoded, members: Rows, starts: Rows, sizes: Rows
) -> tuple[NDArray[np.float32], Profiles]:
    story = np.repeat(np.arange(len(starts)), sizes)
    return leads.centrality(encoded.vectors, members, story), profile_stories(
        encoded, members, story
    )


def id_hashes(ids: Iterable[str | int]) -> Rows:
    """They decide between articles that are alike in all else."""
    return np.fromiter((zlib.crc32(str(id_).encode(errors="replace")) for id_ in ids), np.int64)


def _content_hashes(vectors: Vectors, rows: Rows) -> NDArray[np.uint64]:
    tasks = ((rows[at : at + _ROWS_AT_ONCE],) for at in range(0, len(rows), _ROWS_AT_ONCE))
    return np.concatenate(list(map_vectors(vectors, _hashes, tasks)))


def _hashes(vectors: NDArray[np.int8]) -> NDArray[np.uint64]:
    blocks = vectors.view(np.uint64)
    multipliers = np.arange(1, 2 * blocks.shape[1], 2, dtype=np.uint64) ** np.uint64(11)
    return np.asarray(blocks @ multipliers, np.uint64)


def content_order(
    vectors: NDArray[np.int8], published: NDArray[np.float64], ids: list[str]
) -> Rows:
    """A scattered order that follows from what the articles say, and not from how they came."""
    order: Rows = np.lexsort((id_hashes(ids), published, _hashes(vectors)))
    return order


def number_by_size(labels: Rows) -> tuple[Rows, Rows]:
    _, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    ranking = np.argsort(-sizes, kind="stable")
    return np.argsort(ranking)[labels], sizes[ranking]
