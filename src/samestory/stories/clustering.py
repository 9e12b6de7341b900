"""From a stream of articles to each one's place in a story."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from samestory.article import Article
from samestory.cleaning.collection import drafts_and_revisions
from samestory.models.protocol import Encoded, Model, Rows
from samestory.progress import track
from samestory.stories.grouping import centres_of, group
from samestory.stories.reprints import with_cut_copies
from samestory.stories.results import Placement, Stories

_TITLE_LENGTHS = (25, 120)
_ROWS_AT_ONCE = 8192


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

    encoded = model.encode(to_encode())
    if positions:
        rows = np.arange(len(positions))
        is_latest = best_of_each(np.array(positions), -rows) == rows
        place_articles([placements[at] for at in positions], encoded, strictness, is_latest)
    return Stories(placements)


def place_articles(
    placed: list[Placement],
    encoded: Encoded,
    strictness: float,
    wanted: NDArray[np.bool_] | None = None,
) -> None:
    """Fill in the placement of each encoded article, or of each wanted one."""
    published = np.array(
        [p.article.published.timestamp() if p.article.published else np.inf for p in placed]
    )
    order = content_order(encoded.vectors, published, [str(p.article.id) for p in placed])
    if wanted is not None:
        order = order[wanted[order]]
    placed = [placed[row] for row in order.tolist()]
    grouping = group(encoded, order, strictness)

    story, sizes = number_by_size(grouping.story)
    length = np.array([placement.text_length for placement in placed])
    texts = [placement.article.text for placement in placed]
    reprints = with_cut_copies(grouping.reprints, story, texts, length, encoded.sketches, order)
    original = best_of_each(reprints, published[order], -length)
    is_copy = original != np.arange(len(order))
    merit = centrality(encoded.vectors, order, story, sizes) + presentability(placed, length)
    lead = best_of_each(story, is_copy, -merit)
    found = zip(
        story.tolist(), sizes[story].tolist(), lead.tolist(), original.tolist(), strict=True
    )
    for place, (number, size, its_lead, its_original) in enumerate(found):
        placement = placed[place]
        placement.story, placement.story_size, placement.lead = number + 1, size, its_lead == place
        if its_original != place:
            placement.copy_of = placed[its_original].article.id


def content_order(
    vectors: NDArray[np.int8], published: NDArray[np.float64], ids: list[str]
) -> Rows:
    """A scattered order that follows from what the articles say, and not from how they came."""
    blocks = vectors.view(np.uint64)
    multipliers = np.arange(1, 2 * blocks.shape[1], 2, dtype=np.uint64) ** np.uint64(11)
    by_id = np.array(sorted(range(len(ids)), key=ids.__getitem__))
    order: Rows = by_id[np.lexsort((published[by_id], (blocks @ multipliers)[by_id]))]
    return order


def number_by_size(labels: Rows) -> tuple[Rows, Rows]:
    _, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    ranking = np.argsort(-sizes, kind="stable")
    return np.argsort(ranking)[labels], sizes[ranking]


def best_of_each(labels: Rows, *keys: NDArray[np.generic]) -> Rows:
    """For each row, the row of its label that sorts first by the keys."""
    ranking = np.lexsort((*reversed(keys), labels))
    present, firsts = np.unique(labels[ranking], return_index=True)
    best: Rows = ranking[firsts][np.searchsorted(present, labels)]
    return best


def centrality(
    vectors: NDArray[np.int8], order: Rows, story: Rows, sizes: Rows
) -> NDArray[np.float32]:
    """Each article's cosine with the centre of its story."""
    members = order[np.argsort(story, kind="stable")]
    several = sizes[sizes > 1]
    centres = centres_of(vectors, members, np.cumsum(several) - several, several)
    cosines = np.ones(len(order), np.float32)
    shared = np.flatnonzero(story < len(several))
    for part in np.array_split(shared, 1 + len(shared) // _ROWS_AT_ONCE):
        own, centre = (
            vectors[order[part]].astype(np.float32),
            centres[story[part]].astype(np.float32),
        )
        norms = np.sqrt(np.vecdot(own, own) * np.vecdot(centre, centre))
        cosines[part] = np.vecdot(own, centre) / np.maximum(norms, 1)
    return cosines


def presentability(placed: list[Placement], text_lengths: Rows) -> NDArray[np.float64]:
    """A lead should have a headline that states the news, and something to read under it."""
    titles = [placement.article.title for placement in placed]
    lengths = np.array([len(title.encode()) for title in titles])
    letters = np.array([len(title) for title in titles])
    teasing = np.array([title.isupper() or title.endswith(("?", "…", "...")) for title in titles])
    fitting = (lengths >= _TITLE_LENGTHS[0]) & (letters <= _TITLE_LENGTHS[1])
    merit: NDArray[np.float64] = (
        1.0 * (letters > 0) + 0.2 * fitting - 0.15 * teasing + 0.1 * (text_lengths > 0)
    )
    return merit
