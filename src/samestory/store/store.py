"""The store's public interface.

What scores is imported on first use: Numba takes far longer to load than any list.
"""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypeVar

from samestory.article import Article
from samestory.errors import MissingModelError
from samestory.models.protocol import Model
from samestory.notebook import Results
from samestory.sources.identity import is_url
from samestory.sources.objects import ArticleLike, to_article, to_articles
from samestory.sources.options import DEFAULT_OPTIONS
from samestory.sources.outlets import Outlet, read_outlets
from samestory.store import records
from samestory.store.browse import catalog, coverage, listing, outlets, rows, samples
from samestory.store.browse.filters import Filter, Names, names_meant, ranked
from samestory.store.browse.samples import Summary
from samestory.store.database.connection import Database
from samestory.store.database.sql import column, save_setting, setting
from samestory.store.ingest import imports
from samestory.store.ingest.imports import Source
from samestory.store.ingest.versions import unpack, url_hash
from samestory.store.results import (
    Added,
    ArticleId,
    Decision,
    Hits,
    Import,
    Member,
    Order,
    Page,
    ReviewItem,
    ReviewKind,
    SearchOrder,
    StoredArticle,
    StoryDetail,
    StorySummary,
    Tally,
    Totals,
    Undone,
)
from samestory.store.review import history, queue
from samestory.store.storylines import reading as storylines
from samestory.store.storylines import wording
from samestory.store.storylines.results import Context, Storyline, StorylineDetail
from samestory.stories.coverage import Coverage
from samestory.stories.headlines import Headline, headlines_for, reader_language
from samestory.stories.strictness import check_strictness
from samestory.stories.tables import table_rows
from samestory.stories.units import Per

if TYPE_CHECKING:
    from samestory.store.engine import Engine
    from samestory.store.search.searching import Search

Result = TypeVar("Result")

_WITH_URL = (
    "SELECT key FROM versions JOIN articles USING (key) "
    "WHERE url_hash = ? AND +story ORDER BY key DESC LIMIT 1"
)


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
    def engine(self) -> "Engine":
        """Like `database`, it is for this package's own layers."""
        from samestory.store.engine import Engine

        return Engine(self.database, *self._given)

    @property
    def model(self) -> Model:
        return self.engine.model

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
            added = self.engine.write(batches.add_batch, batch, source, others, adopt=True)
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

    def note_left_out(self, id: int, causes: Iterable[tuple[str, str]]) -> None:
        with self.database.writing() as db:
            imports.save_left_out(db, id, causes)

    def left_out(self, id: int) -> list[tuple[str, str]]:
        """The place and cause for each file or row of an upload that could not be read."""
        with self.database.reading() as db:
            return imports.left_out(db, id)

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

        return self.engine.write(removing.remove, _listed(ids), before)

    def remove_import(self, id: int) -> Undone:
        """Take an import back: restore what it updated, and erase what only it brought."""
        from samestory.store.ingest import removing

        return self.engine.write(removing.remove_import, id)

    def search(
        self,
        query: ArticleLike,
        *,
        order: SearchOrder = "relevance",
        limit: int = 20,
        offset: int = 0,
        reader: str | None = None,
        loose: bool = True,
        **filters: Any,
    ) -> Hits:
        """The stories, in all languages, that match a query, a headline or an article.

        `loose` adds a few `related` ones after the last. Filters are those of `stories`.
        """
        hits = self._searching(query, filters, lambda s: s.page(order, limit, offset, loose))
        stories = self.for_reader([hit.story for hit in hits], reader)
        hits[:] = [replace(hit, story=story) for hit, story in zip(hits, stories, strict=True)]
        return hits

    def mentions(self, query: str, **filters: Any) -> dict[date, int]:
        """How many articles match a query on each day that has any, in UTC."""
        return self._searching(query, filters, lambda search: search.mentions())

    def _searching(
        self, query: ArticleLike, filters: dict[str, Any], ask: Callable[["Search"], Result]
    ) -> Result:
        from samestory.store.search.searching import Search

        wanted, where = (
            query if isinstance(query, str | StoredArticle) else to_article(query),
            Filter(**filters),
        )
        if isinstance(wanted, str) and is_url(wanted.strip()):
            wanted = self.article_at(wanted.strip()) or wanted
        return self.engine.read(lambda session: ask(Search(session, wanted, where)))

    def stories(
        self,
        *,
        since: datetime | None = None,
        until: datetime | None = None,
        lang: Names = None,
        source: Names = None,
        group: Names = None,
        min_size: int = 1,
        max_size: int | None = None,
        order: Order = "size",
        limit: int = 20,
        offset: int = 0,
        reader: str | None = None,
    ) -> Page[StorySummary]:
        """The stories that have, within a period, all the languages, outlets and groups named.

        Only their articles in the period count. Headlines are in the `reader`'s language.
        """
        where = Filter(since, until, lang, source, min_size, max_size, group)
        return self._list(where, order, limit, offset, reader)

    def _list(
        self, where: Filter, order: Order, limit: int, offset: int, reader: str | None
    ) -> Page[StorySummary]:
        with self.database.reading() as db:
            found = listing.list_stories(db, where, order, limit, offset)
        return replace(found, items=self.for_reader(found.items, reader))

    def story(self, id: int, *, reader: str | None = None) -> StoryDetail:
        """One story in full. The id of a story that was merged away gives the one it is now in.

        Without the store's model there are no related stories, and a warning is logged.
        """
        from samestory.store.search import searching

        try:
            story = self.engine.read(searching.story_with_related, id)
        except MissingModelError as error:
            with self.database.reading() as db:
                story = listing.story_detail(db, id)
            logging.getLogger("samestory").warning("Related stories are left out, as %s", error)
        others = self.for_reader([hit.story for hit in story.related], reader)
        related = [replace(hit, story=s) for hit, s in zip(story.related, others, strict=True)]
        return replace(self.for_reader([story], reader)[0], related=related)

    def for_reader(self, stories: Sequence[Summary], reader: str | None) -> list[Summary]:
        """The stories with headlines in a language, or else with glosses."""
        reader = reader and reader_language(reader)
        if not reader or all(story.lead.lang == reader for story in stories):
            return list(stories)
        model = self._glossing_model()
        with self.database.reading() as db:
            return samples.with_headlines(db, stories, model, reader)

    def headlines(self, articles: Sequence[Article], reader: str | None) -> list[Headline]:
        """Each article's own headline, with a gloss where the reader needs one."""
        foreign = [[article] for article in articles if reader and article.lang != reader]
        shown = iter(headlines_for(foreign, self._glossing_model(), reader) if foreign else ())
        return [next(shown) if reader and a.lang != reader else Headline.of(a) for a in articles]

    def _glossing_model(self) -> Model:
        """Keywords and glosses come from the texts alone, so any model will do."""
        from samestory.models.folder import load_model

        with suppress(MissingModelError):
            return self.model
        return load_model()

    def storylines(
        self,
        *,
        min_stories: int = 1,
        order: Literal["size", "recent"] = "size",
        limit: int = 20,
        offset: int = 0,
        reader: str | None = None,
        **filters: Any,
    ) -> Page[Storyline]:
        """The storylines with the most articles, or the latest. Filters are those of `stories`."""
        self._link_storylines()
        with self.database.reading() as db:
            where = Filter(**filters)
            found = storylines.list_storylines(db, where, min_stories, order, limit, offset)
            items = wording.for_reader(db, found.items, self._glossing_model, reader)
        return replace(found, items=items)

    def storyline(self, id: int, *, reader: str | None = None) -> StorylineDetail:
        """One storyline in full. The id of one that was merged away gives the one it is now in."""
        self._link_storylines()
        with self.database.reading() as db:
            found = storylines.detail(db, id)
            return wording.for_reader(db, [found], self._glossing_model, reader)[0]

    def context(self, story: int, *, reader: str | None = None) -> Context:
        """A story's storyline, and what came before and after it there."""
        self._link_storylines()
        with self.database.reading() as db:
            found = storylines.context(db, story)
            return wording.context_for_reader(db, found, self._glossing_model, reader)

    def _link_storylines(self) -> None:
        """A migrated store gets its storylines on first use, which takes the model."""
        with self.database.reading() as db:
            is_due = column(db, "SELECT 1 FROM changed_stories LIMIT 1")
        if is_due:
            self.engine.write(lambda _: None)

    def article(self, id: ArticleId) -> StoredArticle:
        """The cleaned article with its whole text. Where two share an id, give its `ref`."""
        with self.database.reading() as db:
            [article] = records.articles(db, [records.key_of(db, id)], whole=True).values()
        return article

    def article_at(self, url: str) -> StoredArticle | None:
        """The stored article with this URL, if there is one."""
        with self.database.reading() as db:
            keys = column(db, _WITH_URL, url_hash(url if "://" in url else f"https://{url}"))
            return next(iter(records.articles(db, keys, whole=True).values()), None)

    def versions(self, id: ArticleId) -> list[Article]:
        """The article as each row, item or page gave it, before any cleaning. The oldest first."""
        with self.database.reading() as db:
            query = "SELECT data FROM versions WHERE key = ? ORDER BY id"
            return list(map(unpack, column(db, query, records.key_of(db, id))))

    def member(self, id: ArticleId) -> Member:
        """An article's place: its story, its link to it, and what it reprints."""
        with self.database.reading() as db:
            return records.members(db, "a.key = ?", records.key_of(db, id))[0]

    def rows(
        self,
        query: ArticleLike | None = None,
        *,
        per: Per | str = Per.ARTICLE,
        order: SearchOrder | None = None,
        limit: int | None = None,
        reader: str | None = None,
        **filters: Any,
    ) -> Iterator[dict[str, Any]]:
        """The rows that `cluster` writes, of the first `limit` stories of a list or a search.

        With no argument they are in the order of adding. Filters are those of `stories`.
        """
        with suppress(MissingModelError):
            self._link_storylines()
        per, where, leads = Per(per), Filter(**filters), dict[int, int]()
        is_all = per is Per.ARTICLE and where == Filter() and query is None and limit is None
        if query is not None:
            ids, leads = self._searching(
                query, filters, lambda s: (s.ranked(order or "relevance", limit), s.leads())
            )
        with self.database.reading() as db:
            if is_all and not (order or reader):
                yield from rows.article_rows(db)
                return
            if query is None:
                known = catalog.catalog(db)
                ids = ranked(where.choose(known)[0], where.period(known).ranking(order), limit)
            leads = {} if per is Per.ARTICLE else leads
            stories = rows.stories(db, ids.tolist(), where, leads, per is Per.STORYLINE)
            yield from table_rows(stories, per, self._glossing_model(), reader)
            if is_all:
                yield from rows.article_rows(db, problems_only=True)

    def table_settings(self, query: ArticleLike | None = None, **options: Any) -> dict[str, Any]:
        """What a table records of how it was made: the store's model, and the options given."""
        with self.database.reading() as db:
            return rows.settings(db, query if isinstance(query, str) else None, options)

    def totals(self) -> Totals:
        with self.database.reading() as db:
            return listing.totals(db)

    def tallies(self, by: str, *, limit: int = 100, **filters: Any) -> list[Tally]:
        """The outlets, languages or groups, those with the most stories first."""
        with self.database.reading() as db:
            return listing.tallies(db, by, limit, Filter(**filters))

    def names_meant(self, by: str, typed: str) -> list[str]:
        """The outlets, languages or groups that a filter such as `guardian` stands for."""
        with self.database.reading() as db:
            return names_meant(catalog.catalog(db), by, typed)

    def outlets(self) -> dict[str, Outlet]:
        """The outlet that each source belongs to."""
        with self.database.reading() as db:
            return dict(catalog.catalog(db).outlets.by_source)

    def set_outlets(self, table: str | Path | Iterable[Outlet]) -> None:
        """Replace the table of outlets, which gives them aliases and groups. It may be empty."""
        packed = outlets.pack(read_outlets(table) if isinstance(table, str | Path) else table)
        with self.database.writing() as db:
            save_setting(db, "outlets", packed)
            catalog.mark_changed(db)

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

        return self.engine.write(decisions.merge, story, other, seen)

    def split(self, story: int, ids: Iterable[ArticleId], *, seen: int | None = None) -> Decision:
        """Move some of a story's articles, with their reprints, to a new story for good."""
        from samestory.store.review import decisions

        return self.engine.write(decisions.split, story, _listed(ids), seen)

    def detach(self, id: ArticleId, *, seen: int | None = None) -> Decision:
        """Move one article, with its reprints, to a new story for good."""
        from samestory.store.review import decisions

        return self.engine.write(decisions.split, None, [id], seen)

    def move(self, story: int, storyline: int | None, *, seen: int | None = None) -> Decision:
        """Move a story into a storyline for good, or with None out to one of its own."""
        from samestory.store.review import decisions

        return self.engine.write(decisions.move, story, storyline, seen)

    def confirm(self, doubt: int, *, seen: int | None = None) -> Decision:
        """Answer an item of `review` with "this is right as it is"."""
        from samestory.store.review import decisions

        return self.engine.write(decisions.confirm, doubt, seen)

    def undo(self, decision: int | None = None, *, seen: int | None = None) -> Decision:
        """Take back a decision; by default the latest. The others stay in force."""
        from samestory.store.review import decisions

        return self.engine.write(decisions.undo, decision, seen)

    def decisions(self, *, limit: int = 20) -> list[Decision]:
        """The decisions in force, the latest first."""
        with self.database.reading() as db:
            return history.latest(db, limit)

    def labelled_pairs(self) -> list[dict[str, Any]]:
        """The decisions as rows with `id1`, `id2` and `Overall`, as `train` reads them."""
        with self.database.reading() as db:
            return history.labelled_pairs(db)

    def coverage(
        self, by: str = "source", *, names: Sequence[str] = (), top: int = 12, **filters: Any
    ) -> Coverage:
        """How much the names given, or else the largest, cover the same stories.

        `by` is `source`, `lang` or a column of the table of outlets. Filters are as in `stories`.
        """
        with self.database.reading() as db:
            return coverage.coverage(db, by, names, top, Filter(**filters))

    def coverage_rows(
        self, by: str = "source", *, names: Sequence[str] = (), top: int = 12, **filters: Any
    ) -> Iterator[dict[str, Any]]:
        """A row for each story that they cover, and a column with each one's articles on it."""
        with self.database.reading() as db:
            yield from coverage.story_rows(db, by, names, top, Filter(**filters))

    def shared_stories(self, by: str, a: str, b: str, **options: Any) -> Page[StorySummary]:
        """The stories that two of them both cover. Options are those of `stories`."""
        return self.stories(**options | coverage.having(by, a, b))

    def missed_stories(
        self,
        by: str,
        name: str,
        *,
        limit: int = 20,
        offset: int = 0,
        reader: str | None = None,
        **filters: Any,
    ) -> Page[StorySummary]:
        """The stories that one of them did not cover, those in the most outlets first."""
        with self.database.reading() as db:
            without = by, coverage.known_name(catalog.catalog(db), by, name)
        return self._list(Filter(**filters, without=without), "outlets", limit, offset, reader)


def _listed(ids: ArticleId | Iterable[ArticleId]) -> list[ArticleId]:
    return [ids] if isinstance(ids, str | int) else list(ids)
