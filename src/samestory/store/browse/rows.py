"""A row for each article, or for each row of an import, with its story beside it."""

from collections.abc import Iterator
from sqlite3 import Connection
from typing import Any

from samestory.article import Article
from samestory.sources.tables.records import to_record, with_extra
from samestory.store import records
from samestory.store.browse.listing import Filter
from samestory.store.database.sql import IN_LIST, listed
from samestory.store.ingest.versions import unpack
from samestory.stories.headlines import Headline
from samestory.stories.members import COLUMNS, Placement

_ROWS_AT_ONCE = 2000


def article_rows(db: Connection, where: Filter) -> Iterator[dict[str, Any]]:
    """In the order of adding. Without a filter, the articles with a problem are among them."""
    condition, parameters = where.sql()
    found = db.execute(
        "SELECT a.key FROM articles a LEFT JOIN stories s ON s.id = +a.story "
        f"WHERE {condition} ORDER BY a.key",
        parameters,
    )
    while keys := [key for (key,) in found.fetchmany(_ROWS_AT_ONCE)]:
        yield from map(_rows_of(db, keys).__getitem__, keys)


def import_rows(db: Connection, id_: int) -> Iterator[dict[str, Any]]:
    """Each row with its own columns and cells, and then the story columns."""
    found = db.execute(
        "SELECT key, status, data FROM import_rows r JOIN versions v ON v.id = r.version "
        "WHERE import = ? ORDER BY number",
        (id_,),
    )
    while part := found.fetchmany(_ROWS_AT_ONCE):
        results = _rows_of(db, [key for key, _, _ in part])
        for key, status, data in part:
            given, result = unpack(data), results[key]
            if status == "problem" and not result["problem"]:
                problem = "holds no article; the store keeps another version"
                result = Placement(Article(result["id"], problem=problem)).to_dict()
            yield _beside(to_record(given) if given.row is None else given.row, result, given)


def _beside(cells: dict[str, Any], result: dict[str, Any], given: Article) -> dict[str, Any]:
    """The user's own `id` and `lang` columns stand for ours. Any other of our names that they
    use gets `original_` before it, as in all outputs."""
    ours = {name: result[name] for name in COLUMNS}
    if str(result.get("ref")).startswith(f"{result['id']}@"):
        ours["ref"] = result["ref"]
    if "id" in cells and (given.row is None or cells["id"] in (None, "")):
        cells = cells | {"id": ours["id"]}
    if str(cells.get("id")).strip().removesuffix(".0") == str(ours["id"]):
        del ours["id"]
    if given.row is None:
        cells = {name: cell for name, cell in cells.items() if name not in ("lang", "problem")}
    elif "lang" in cells:
        del ours["lang"]
    named = with_extra(dict(ours), cells)
    return {name: cell for name, cell in named.items() if name not in ours} | ours


def _rows_of(db: Connection, keys: list[int]) -> dict[int, dict[str, Any]]:
    found = db.execute(
        "SELECT a.key, s.id, s.size, s.lead, o.id, o.id_is_number FROM articles a "
        "LEFT JOIN stories s ON s.id = a.story LEFT JOIN articles o ON o.key = a.copy_of "
        f"WHERE a.key {IN_LIST}",
        (listed(keys),),
    ).fetchall()
    articles = records.articles(db, keys)
    leads = records.headlines(db, {row[3] for row in found} - {None})
    rows = {}
    for key, story, size, lead, *original in found:
        article = articles[key]
        placement = Placement(article, story, size, lead == key, records.as_id(*original))
        rows[key] = placement.to_dict(Headline.of(leads[lead]) if lead else None)
        if article.shares_id:
            rows[key] = with_extra(
                {"id": article.id, "ref": article.ref}, dict([*rows[key].items()][1:])
            )
    return rows
