"""Turn Python values into articles: an Article, a dict, a string, or a frame of them."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from os import PathLike
from typing import Any

from samestory.article import Article
from samestory.errors import InputError
from samestory.sources.advice import FOR_OBJECTS
from samestory.sources.frames import collected
from samestory.sources.options import DEFAULT_OPTIONS, ReadCounts, ReadOptions
from samestory.sources.tables.columns import Row
from samestory.sources.tables.records import own_fields, rows_to_articles

ArticleLike = Article | Mapping[str, Any] | str


def to_article(obj: ArticleLike, options: ReadOptions = DEFAULT_OPTIONS) -> Article:
    """A new Article. A string is the article's text, never a path or a URL."""
    [article] = _convert([("the article", obj)], options, None)
    return article


def to_articles(
    objs: Iterable[ArticleLike] | Any,
    options: ReadOptions = DEFAULT_OPTIONS,
    counts: ReadCounts | None = None,
) -> Iterator[Article]:
    """A new Article for each item or row, empty ones included, so that positions match.

    Without `counts`, what a command would print as a notice becomes a warning.
    """
    if isinstance(objs, str | bytes | Mapping | Article | PathLike):
        raise InputError(
            f"Expected a list or a frame of articles, not one {type(objs).__name__}. "
            "For a file, pass samestory.read(path)."
        )
    items = ((f"article {number}", obj) for number, obj in enumerate(_items(objs), 1))
    return _convert(items, options, counts)


def _convert(
    items: Iterable[tuple[str, Any]], options: ReadOptions, counts: ReadCounts | None
) -> Iterator[Article]:
    options = replace(options, advice=FOR_OBJECTS)
    tally = counts or ReadCounts()
    given: dict[str, Article] = {}

    def rows() -> Iterator[tuple[str, Row]]:
        for origin, obj in items:
            if isinstance(obj, Article):
                given[origin] = obj
            yield origin, _to_row(obj, origin)

    for article in rows_to_articles(rows(), options, tally, keep_empty=True):
        if original := given.pop(article.origin, None):
            article.extra = {**original.extra, **article.extra}
            article.origin = original.origin or article.origin
            article.row = original.row if options.keep_rows else None
        tally.rows += 1
        yield article
    if counts is None:
        tally.warn()


def _items(objs: Any) -> Iterable[Any]:
    objs = collected(objs)
    if hasattr(objs, "iter_rows"):
        rows: Iterable[Row] = objs.iter_rows(named=True)
        return rows
    if hasattr(objs, "itertuples"):
        if any(name is not None for name in objs.index.names):
            objs = objs.reset_index(drop=not set(objs.index.names).isdisjoint(objs.columns))
        names = list(objs.columns)
        return (dict(zip(names, row, strict=True)) for row in objs.itertuples(False, None))
    if not isinstance(objs, Iterable):
        raise InputError(f"Expected a list or a frame of articles, not {type(objs).__name__}.")
    return objs


def _to_row(obj: Any, origin: str) -> Row:
    if isinstance(obj, Article):
        obj = own_fields(obj)
    # A row of a pandas frame has items, but is no Mapping.
    if hasattr(obj, "items"):
        return {str(name): _plain(cell) for name, cell in obj.items()}
    if isinstance(obj, str) or _plain(obj) is None:
        return {"text": _plain(obj)}
    raise InputError(f"{origin} is a {type(obj).__name__}, not an Article, a dict or a string.")


def _plain(cell: Any) -> Any:
    """A NumPy or pandas value as Python's own, with None for each kind of missing."""
    if type(cell) is str or type(cell) is int:
        return cell
    if (pandas := sys.modules.get("pandas")) and (cell is pandas.NA or cell is pandas.NaT):
        return None
    if type(cell).__module__ == "numpy":
        is_time = cell.dtype.kind == "M" and cell.dtype != "datetime64[D]"
        cell = (cell.astype("datetime64[us]") if is_time else cell).tolist()
    return None if isinstance(cell, float) and cell != cell else cell
