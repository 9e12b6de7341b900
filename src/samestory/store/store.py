"""The store's public interface.

What scores is imported on first use: Numba takes far longer to load than any list.
"""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from samestory.article import Article
from samestory.errors import MissingModelError
from samestory.models.protocol import Model
from samestory.notebook import Results
from samestory.sources.objects import ArticleLike, to_article, to_articles
from samestory.sources.options import DEFAULT_OPTIONS
from samestory.store import records
from samestory.store.browse import listing, rows
from samestory.store.browse.listing import Filter, Names
from samestory.store.database.connection import Database
from samestory.store.database.sql import column, setting
from samestory.store.ingest import imports
from samestory.store.ingest.imports import Source
from samestory.store.ingest.versions import unpack
from samestory.store.results import (
    Added,
    ArticleId,
    Decision,
    Facet,
    Hit,
    Import,
    Member,
    Order,
    Page,
    ReviewItem,
    ReviewKind,
    StoredArticle,
    StoryDetail,
    StorySummary,
    Tally,
    Totals,
    Undone,
)
from samestory.store.review import history, queue
from samestory.store.storylines import reading as storylines
from samestory.store.storylines.results import Context, Storyline, StorylineDetail
from samestory.stories.coverage import Coverage
from samestory.stories.strictness import check_strictness

if TYPE_CHECKING:
    from samestory.store.engine import Engine

_COVERAGES_KEPT = 16


class Store:
    """Articles and their stories in one SQLite file. Stories keep their ids as articles arrive.

    One Store may be used from many threads, and many processes may have the file open. Readers
    never wait; writers take turns. An unknown id raises `NotFoundError`.

    `add` makes `model` and `strictness` the store's own, and for another model encodes all articles
    again. Until then they hold only for this object's searches.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        model: Model | str | Path | None = None,
        strictness: float | None = None,
        create: bool = True,
    ) -> None:
        if strictness is not None:
            check_strictness(strictness)
        self.path = Path(path)
        self.database = Database(self.path, create)
        self._given = model, strictness
        self._coverages: dict[tuple[Any, ...], Coverage] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        totals = self.totals()
        return totals.articles + totals.problems

    def __repr__(self) -> str:
        return f"Store({str(self.path)!r})"

    def close(self) -> None:
        self.database.close()

    def opener(self) -> Callable[[], "Store"]:
        """Opens this store again with the same model and strictness, as in another process."""
        model, strictness = self._given
        return partial(Store, self.path.absolute(), model=model, strictness=strictness)

    @cached_property
    def _engine(self) -> "Engine":
        from samestory.store.engine import Engine

        return Engine(self.database, *self._given)

    @property
    def model(self) -> Model:
        return self._engine.model

    def add(
        self,
        articles: Iterable[ArticleLike] | Any,
        *,
        name: str = "From Python",
        on_saved: Callable[[Added], None] | None = None,
    ) -> Added:
        """Add articles, or the rows of a frame, as one import with this `name`.

        A row that is a version of a stored article updates it. Many articles are saved in batches,
        and `on_saved` gets each batch once it is on disk.
        """
        added = Added()
        given = to_articles(articles, replace(DEFAULT_OPTIONS, keep_rows=True))
        for batch in self.add_batches(given, Source(name)):
            added.extend(batch)
            if on_saved:
                on_saved(batch)
        added.follow_merges()
        return added

    def add_batches(
        self,
        articles: Iterable[Article],
        source: Source,
        beside: Iterable[Article] = (),
        on_read: Callable[[], object] | None = None,
    ) -> Iterator[Added]:
        """Add what `samestory.read` streams, and yield each batch once it is on disk.

        `beside` has the known items that a feed still lists. `on_read` is called when a batch has
        been read, and saving it begins.
        """
        from samestory.store.ingest import batches

        for batch in batches.in_batches(articles):
            if on_read:
                on_read()
            others = list(batches.versions_of(beside))
            added = self._engine.write(batches.add_batch, batch, source, others, adopt=True)
            source = replace(source, id=added.import_id)
            yield added
        if source.id:
            with self.database.writing() as db:
                imports.finish(db, source.id)

    def begin_import(self, source: Source) -> Source:
        """Record an import before its rows come, so that one which is cut short leaves a trace."""
        with self.database.writing() as db:
            return replace(source, id=imports.record(db, source))

    def imports(self, *, limit: int = 100, offset: int = 0, polls: bool = True) -> list[Import]:
        """What was added and when, the latest first."""
        with self.database.reading() as db:
            return Results(imports.latest(db, *listing.window(limit, offset), polls))

    def get_import(self, id: int) -> Import:
        with self.database.reading() as db:
            return imports.named(db, id)

    def import_rows(self, id: int) -> Iterator[dict[str, Any]]:
        """An import's rows in order, each with its own cells and the story columns beside them."""
        with suppress(MissingModelError):
            self._link_storylines()
        with self.database.reading() as db:
            yield from rows.import_rows(db, imports.named(db, id).id)

    def remove(
        self, ids: ArticleId | Iterable[ArticleId] = (), *, before: datetime | None = None
    ) -> int:
        """Erase these articles, and all from before a time, with their versions and imported rows.

        Returns how many there were.
        """
        from samestory.store.ingest import removing

        return self._engine.write(removing.remove, _listed(ids), before)

    def remove_import(self, id: int) -> Undone:
        """Take an import back: restore what it updated, and erase what only it brought."""
        from samestory.store.ingest import removing

        return self._engine.write(removing.remove_import, id)

    def search(
        self,
        query: ArticleLike,
        *,
        limit: int = 20,
        since: datetime | None = None,
        until: datetime | None = None,
        lang: Names = None,
        source: Names = None,
        min_size: int = 1,
    ) -> list[Hit]:
        """The stories, in all languages, that match some words or an article. The best first."""
        from samestory.store.search import searching

        where = Filter(since, until, lang, source, min_size)
        return Results(self._engine.read(searching.search, to_article(query), where, limit))

    def stories(
        self,
        *,
        since: datetime | None = None,
        until: datetime | None = None,
        lang: Names = None,
        source: Names = None,
        min_size: int = 1,
        max_size: int | None = None,
        order: Order = "size",
        limit: int = 20,
        offset: int = 0,
    ) -> Page[StorySummary]:
        """The stories that ran between two times, and have all the languages and outlets named."""
        where = Filter(since, until, lang, source, min_size, max_size)
        with self.database.reading() as db:
            return listing.list_stories(db, where, order, limit, offset)

    def story(self, id: int) -> StoryDetail:
        """One story in full. The id of a story that was merged away gives the one it is now in.

        Without the store's model there are no related stories, and a warning is logged.
        """
        from samestory.store.search import searching

        try:
            return self._engine.read(searching.story_with_related, id)
        except MissingModelError as error:
            with self.database.reading() as db:
                story = listing.story_detail(db, id)
            logging.getLogger("samestory").warning("Related stories are left out, as %s", error)
            return story

    def storylines(
        self,
        *,
        min_stories: int = 1,
        order: Literal["size", "recent"] = "size",
        limit: int = 20,
        offset: int = 0,
        **filters: Any,
    ) -> Page[Storyline]:
        """The storylines with the most articles, or the latest. Filters are those of `stories`."""
        self._link_storylines()
        with self.database.reading() as db:
            where = Filter(**filters)
            return storylines.list_storylines(db, where, min_stories, order, limit, offset)

    def storyline(self, id: int) -> StorylineDetail:
        """One storyline in full. The id of one that was merged away gives the one it is now in."""
        self._link_storylines()
        with self.database.reading() as db:
            return storylines.detail(db, id)

    def context(self, story: int) -> Context:
        """A story's storyline, and what came before and after it there."""
        self._link_storylines()
        with self.database.reading() as db:
            return storylines.context(db, story)

    def _link_storylines(self) -> None:
        """A migrated store gets its storylines on first use, which takes the model."""
        with self.database.reading() as db:
            is_due = column(db, "SELECT 1 FROM changed_stories LIMIT 1")
        if is_due:
            self._engine.write(lambda _: None)

    def article(self, id: ArticleId) -> StoredArticle:
        """The cleaned article with its whole text. Where two share an id, give its `ref`."""
        with self.database.reading() as db:
            [article] = records.articles(db, [records.key_of(db, id)], whole=True).values()
        return article

    def versions(self, id: ArticleId) -> list[Article]:
        """The article as each row, item or page gave it, before any cleaning. The oldest first."""
        with self.database.reading() as db:
            query = "SELECT data FROM versions WHERE key = ? ORDER BY id"
            return list(map(unpack, column(db, query, records.key_of(db, id))))

    def member(self, id: ArticleId) -> Member:
        """An article's place: its story, its link to it, and what it reprints."""
        with self.database.reading() as db:
            return records.members(db, "a.key = ?", records.key_of(db, id))[0]

    def rows(self, **filters: Any) -> Iterator[dict[str, Any]]:
        """A row for each article, as `cluster` writes them. Filters are those of `stories`."""
        with suppress(MissingModelError):
            self._link_storylines()
        with self.database.reading() as db:
            yield from rows.article_rows(db, Filter(**filters))

    def totals(self) -> Totals:
        with self.database.reading() as db:
            return listing.totals(db)

    def tallies(self, by: Facet, *, limit: int = 100) -> list[Tally]:
        """The outlets or languages, those with the most stories first."""
        with self.database.reading() as db:
            return listing.tallies(db, by, limit)

    @property
    def revision(self) -> int:
        """It grows with each change. A decision takes the one that its maker saw as `seen`.

        The same request then applies only once, and one about stories that were merged or split
        since raises `ConflictError`.
        """
        with self.database.reading() as db:
            return int(setting(db, "revision"))

    def review(
        self, *, kind: ReviewKind | None = None, limit: int = 20, offset: int = 0
    ) -> Page[ReviewItem]:
        """The near misses, the most doubtful first."""
        with self.database.reading() as db:
            return queue.items(db, kind, limit, offset)

    def review_place(self, item: int, *, kind: ReviewKind | None = None) -> int:
        """An item's offset in `review`. For a settled one, that of the item that followed it."""
        with self.database.reading() as db:
            return queue.place_of(db, item, kind)

    def merge(self, story: int, other: int, *, seen: int | None = None) -> Decision:
        """Make two stories one. The older id survives, and the larger one's headline."""
        from samestory.store.review import decisions

        return self._engine.write(decisions.merge, story, other, seen)

    def split(self, story: int, ids: Iterable[ArticleId], *, seen: int | None = None) -> Decision:
        """Move some of a story's articles, with their reprints, to a new story for good."""
        from samestory.store.review import decisions

        return self._engine.write(decisions.split, story, _listed(ids), seen)

    def detach(self, id: ArticleId, *, seen: int | None = None) -> Decision:
        """Move one article, with its reprints, to a new story for good."""
        from samestory.store.review import decisions

        return self._engine.write(decisions.split, None, [id], seen)

    def move(self, story: int, storyline: int | None, *, seen: int | None = None) -> Decision:
        """Move a story into a storyline for good, or with None out to one of its own."""
        from samestory.store.review import decisions

        return self._engine.write(decisions.move, story, storyline, seen)

    def confirm(self, doubt: int, *, seen: int | None = None) -> Decision:
        """Answer an item of `review` with "this is right as it is"."""
        from samestory.store.review import decisions

        return self._engine.write(decisions.confirm, doubt, seen)

    def undo(self, decision: int | None = None, *, seen: int | None = None) -> Decision:
        """Take back a decision; by default the latest. The others stay in force."""
        from samestory.store.review import decisions

        return self._engine.write(decisions.undo, decision, seen)

    def decisions(self, *, limit: int = 20) -> list[Decision]:
        """The decisions in force, the latest first."""
        with self.database.reading() as db:
            return history.latest(db, limit)

    def labelled_pairs(self) -> list[dict[str, Any]]:
        """The decisions as rows with `id1`, `id2` and `Overall`, as `train` reads them."""
        with self.database.reading() as db:
            return history.labelled_pairs(db)

    def coverage(
        self,
        by: Facet = "source",
        *,
        names: Sequence[str] = (),
        top: int = 12,
        since: datetime | None = None,
        until: datetime | None = None,
        min_size: int = 1,
    ) -> Coverage:
        """How much the outlets or languages named, or else the largest, cover the same stories."""
        where = Filter(since, until, min_size=min_size)
        with self.database.reading() as db:
            key = (setting(db, "revision"), by, tuple(names), top, where)
            if (found := self._coverages.get(key)) is None:
                found = listing.coverage(db, by, names, top, where)
                kept = self._coverages if len(self._coverages) < _COVERAGES_KEPT else {}
                self._coverages = {**kept, key: found}
        return found

    def shared_stories(
        self, by: Facet, a: str, b: str, *, limit: int = 20, offset: int = 0, **filters: Any
    ) -> Page[StorySummary]:
        """The stories that two outlets or languages both cover. Filters are those of `stories`."""
        return self.stories(limit=limit, offset=offset, **{**filters, listing.facet(by): (a, b)})

    def missed_stories(
        self, by: Facet, name: str, *, limit: int = 20, offset: int = 0, **filters: Any
    ) -> Page[StorySummary]:
        """The largest stories that an outlet or a language did not cover."""
        with self.database.reading() as db:
            without = by, listing.known_name(db, by, name)
            where = Filter(**filters, without=without)
            return listing.list_stories(db, where, "size", limit, offset)


def _listed(ids: ArticleId | Iterable[ArticleId]) -> list[ArticleId]:
    return [ids] if isinstance(ids, str | int) else list(ids)
