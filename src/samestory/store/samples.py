"""A few articles of each story, to show beside its lead."""

from collections.abc import Sequence

from samestory.article import Article
from samestory.store import records
from samestory.store.database import IN_LIST, Database, column, listed

_SAMPLE = f"""
    SELECT key FROM articles WHERE story = ?
    ORDER BY coalesce(lang {IN_LIST} OR source {IN_LIST}, 0) DESC, copy_of > 0,
        row_number() OVER (PARTITION BY source ORDER BY merit DESC, key),
        row_number() OVER (PARTITION BY lang ORDER BY merit DESC, key), merit DESC, key
    LIMIT 16
"""


def samples(
    database: Database, stories: Sequence[int], lang: Sequence[str], source: Sequence[str]
) -> list[list[Article]]:
    """Those in the languages or from the outlets named come first, then a spread of the rest."""
    with database.reading() as db:
        keys = [column(db, _SAMPLE, story, listed(lang), listed(source)) for story in stories]
        found = records.articles(db, [key for own in keys for key in own])
    return [[found[key] for key in own] for own in keys]
