"""The Python interface."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from samestory.article import Article
from samestory.comparison import Comparison, compare_pair, score_pairs
from samestory.errors import InputError
from samestory.models.folder import load_model
from samestory.models.protocol import Model
from samestory.notebook import Results
from samestory.sources.advice import FOR_READ
from samestory.sources.frames import collected, snapshot
from samestory.sources.objects import ArticleLike, to_article, to_articles
from samestory.sources.options import DateOrder, ReadOptions
from samestory.sources.outlets import read_outlets
from samestory.sources.tables.columns import FIELDS
from samestory.stories.results import Stories
from samestory.stories.strictness import DEFAULT_STRICTNESS, check_strictness
from samestory.stories.tables import model_settings

ModelLike = Model | str | Path


def compare(a: ArticleLike, b: ArticleLike, *, model: ModelLike = "fast") -> Comparison:
    """Tell whether two articles report the same story, and why. A string is an article's text."""
    return compare_pair(to_article(a), to_article(b), _loaded(model))


def score(
    pairs: Iterable[tuple[ArticleLike, ArticleLike]], *, model: ModelLike = "fast"
) -> list[Comparison]:
    """Like `compare` for many pairs, without the evidence. An object is encoded only once."""
    places: dict[int, int] = {}
    distinct: list[ArticleLike] = []

    def place_of(article: ArticleLike) -> int:
        if places.setdefault(id(article), len(distinct)) == len(distinct):
            distinct.append(article)
        return places[id(article)]

    numbered = [(place_of(a), place_of(b)) for a, b in _checked(pairs)]
    return Results(score_pairs(list(to_articles(distinct)), numbered, _loaded(model)))


def cluster(
    articles: Iterable[ArticleLike] | Any,
    *,
    model: ModelLike = "fast",
    strictness: float = DEFAULT_STRICTNESS,
    outlets: str | Path | None = None,
) -> Stories:
    """Group articles, or the rows of a pandas or Polars frame, into stories.

    `strictness` lies between 0 and 1. Higher makes tighter stories, lower makes looser ones.
    `outlets` is a file with the names, aliases and groups of outlets.
    """
    from samestory.stories.clustering import cluster_articles

    check_strictness(strictness)
    articles = collected(articles)
    table, loaded = read_outlets(outlets) if outlets else [], _loaded(model)
    placements = cluster_articles(to_articles(articles), loaded, strictness).placements
    settings = model_settings(model, loaded) | {"strictness": strictness}
    return Stories(placements, snapshot(articles), model=loaded, outlets=table, settings=settings)


def read(
    *inputs: str | Path,
    columns: Mapping[str, str] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    date_order: str | None = None,
    fetch: bool = False,
    offline: bool = False,
) -> Iterable[Article]:
    """Stream the articles in files, folders, pages and feeds, as the commands read them.

    The options are the commands' own: `columns={"title": "Kop"}` is `--column title=Kop`.
    """
    from samestory.sources.reading import read_articles

    if unknown := set(columns or ()).difference(FIELDS):
        raise InputError(f"{unknown.pop()!r} is not a field. The fields are {', '.join(FIELDS)}.")
    if date_order not in (None, *DateOrder):
        raise InputError(f"The date order is one of {', '.join(DateOrder)}, not {date_order!r}.")
    order = DateOrder(date_order) if date_order else None
    options = ReadOptions(
        encoding, columns or {}, order, sheet, fetch, offline, advice=FOR_READ, keep_rows=True
    )
    return read_articles(inputs, options)


def _checked(pairs: Iterable[Any]) -> Iterator[tuple[ArticleLike, ArticleLike]]:
    for number, pair in enumerate(pairs, 1):
        # A string or a dict would unpack too, into its letters or its keys.
        is_several = isinstance(pair, Iterable) and not isinstance(pair, str | bytes | Mapping)
        sides = list(pair) if is_several else []
        if len(sides) != 2:
            raise InputError(f"Pair {number} is not two articles. Pass [(a, b), (c, d), ...].")
        yield sides[0], sides[1]


def _loaded(model: ModelLike) -> Model:
    if not isinstance(model, str | Path) and not hasattr(model, "encode"):
        raise InputError(f"The model must be a name, a folder or a loaded model, not {model!r}.")
    return load_model(model) if isinstance(model, str | Path) else model
