"""The HTTP API: a thin layer over the Python one."""

from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from samestory.article import Article
from samestory.comparison import Comparison, compare_pair, score_pairs
from samestory.outputs.cells import without_surrogates
from samestory.store.results import Decision, Hit, Page, StorySummary
from samestory.web import schemas
from samestory.web.queries import Id
from samestory.web.responses import stories_file
from samestory.web.site import CurrentSite, check_batch

router = APIRouter(
    prefix="/api", responses={"4XX": {"model": schemas.Refusal, "description": "Refused"}}
)


@router.get("/health")
async def health() -> schemas.Health:
    """Answers while the server runs. It needs no token."""
    return schemas.Health()


@router.post("/compare")
def compare(pair: schemas.Pair, site: CurrentSite) -> Comparison:
    """Tell whether two articles report the same story, as `samestory compare --json` does."""
    a, b = site.insisting(pair.a, pair.b)
    return compare_pair(a, b, site.store.model)


@router.post("/score")
def score(batch: schemas.Pairs, site: CurrentSite) -> list[Comparison]:
    """A result for each pair, in order, without the evidence."""
    check_batch(batch.pairs, "pairs")
    places: dict[str, int] = {}
    distinct: dict[str, schemas.ArticleIn] = {}
    for number, pair in enumerate(batch.pairs, 1):
        for name, side in (("a", pair.a), ("b", pair.b)):
            if places.setdefault(repr(side), len(places)) == len(distinct):
                distinct[f"article {name} of pair {number}"] = side
    pairs = [(places[repr(pair.a)], places[repr(pair.b)]) for pair in batch.pairs]
    return list(score_pairs(site.each(distinct), pairs, site.store.model))


@router.post("/articles", response_model=schemas.Added)
def add(batch: schemas.Articles, site: CurrentSite) -> Any:
    """Add articles to the store. The answer comes once they are on disk."""
    check_batch(batch.articles, "articles")
    added = site.store.add(list(site.articles(batch.articles)), name=batch.name)
    return without_surrogates(asdict(added))


@router.get("/article", response_model=schemas.Article)
def article(id: str, site: CurrentSite) -> Article:
    """A stored article, cleaned, with its whole text. Where two share an id, give its `ref`."""
    return site.store.article(id)


@router.get("/search", response_model=schemas.Page[schemas.Hit])
def search_words(query: Annotated[schemas.WordSearch, Query()], site: CurrentSite) -> Page[Hit]:
    """The stories, in all languages, that match a query. The best first."""
    return site.search(query.q, **query.options())


@router.post("/search", response_model=schemas.Page[schemas.Hit])
def search_article(query: schemas.ArticleSearch, site: CurrentSite) -> Page[Hit]:
    """The stories, in all languages, that match an article. The best first."""
    return site.search(site.stored_or_downloaded(query.query), **query.options())


@router.get("/stories", response_model=schemas.Page[schemas.Story])
def stories(query: Annotated[schemas.StoryQuery, Query()], site: CurrentSite) -> Page[StorySummary]:
    """The largest, most widely covered, fastest-growing or latest stories."""
    paging: dict[str, Any] = {"order": query.order, "limit": query.limit, "offset": query.offset}
    return site.store.stories(**paging, **query.where(), reader=query.reader)


@router.get("/rows", response_class=Response)
def rows(query: Annotated[schemas.RowsQuery, Query()], site: CurrentSite) -> Response:
    """A list or a search as a file, with a row per article, story, storyline or day."""
    options = query.model_dump(include={"per", "order", "limit", "reader"}) | query.where()
    return stories_file(site.store, query.format, query.q, **options)


@router.get("/stories/{id}")
def story(
    id: Id, paging: Annotated[schemas.OneStory, Query()], site: CurrentSite
) -> schemas.StoryDetail:
    """One story in full. The id of a story that was merged away gives the one it is now in."""
    revision = site.store.revision
    found = schemas.StoryDetail.model_validate(
        site.store.story(id, reader=paging.reader), from_attributes=True
    )
    found.revision, found.first_reports = revision, found.first_reports[: paging.limit]
    found.members = found.members[paging.offset : paging.offset + paging.limit]
    return found


@router.get("/review", response_model=schemas.Queue)
def review(query: Annotated[schemas.ReviewQuery, Query()], site: CurrentSite) -> Any:
    """The near misses, the most doubtful first."""
    revision = site.store.revision
    found = site.store.review(kind=query.kind, limit=query.limit, offset=query.offset)
    return vars(found) | {"revision": revision}


@router.post("/review/merge", response_model=schemas.Decision)
def merge(asked: schemas.Merge, site: CurrentSite) -> Decision:
    """Make two stories one. The older id survives."""
    return site.store.merge(asked.story, asked.other, seen=asked.seen)


@router.post("/review/split", response_model=schemas.Decision)
def split(asked: schemas.Split, site: CurrentSite) -> Decision:
    """Move some of a story's articles, with their reprints, to a new story."""
    check_batch(asked.articles, "articles")
    return site.store.split(asked.story, asked.articles, seen=asked.seen)


@router.post("/review/detach", response_model=schemas.Decision)
def detach(asked: schemas.Detach, site: CurrentSite) -> Decision:
    """Move one article, with its reprints, to a new story."""
    return site.store.detach(asked.article, seen=asked.seen)


@router.post("/review/confirm", response_model=schemas.Decision)
def confirm(asked: schemas.Confirm, site: CurrentSite) -> Decision:
    """Answer an item of the review queue with "this is right as it is"."""
    return site.store.confirm(asked.item, seen=asked.seen)


@router.post("/review/undo", response_model=schemas.Decision)
def undo(site: CurrentSite, asked: schemas.Undo | None = None) -> Decision:
    """Take back a decision."""
    return site.store.undo(asked.decision, seen=asked.seen) if asked else site.store.undo()
