"""A few articles of each story, to show beside its lead."""

from collections.abc import Sequence

from samestory.article import Article
from samestory.store import records
from samestory.store.database import Database, column

# It looks at only some of a story's articles, so that a large story costs no more than a small one.
_SPREAD = """
    SELECT key
    FROM (SELECT key, copy_of, source, lang, merit FROM articles WHERE story = ? LIMIT 24)
    ORDER BY copy_of > 0,
        row_number() OVER (PARTITION BY source ORDER BY merit DESC, key),
        row_number() OVER (PARTITION BY lang ORDER BY merit DESC, key), merit DESC, key
    LIMIT 6
"""
_FIRST_OF = """
    SELECT key FROM facets f CROSS JOIN articles a ON a.story = f.story
    WHERE f.story = ? AND f.kind = ? AND f.name = ?
        AND a.time = coalesce(f.published, a.time) AND f.name = iif(f.kind = 'lang', lang, source)
    LIMIT 1
"""


def samples(
    database: Database, stories: Sequence[int], lang: Sequence[str], source: Sequence[str]
) -> list[list[Article]]:
    """For each story, the first of each language and outlet named, and a spread of others."""
    named = [("lang", name) for name in lang] + [("source", name) for name in source]
    with database.reading() as db:
        keys = [column(db, _SPREAD, story) for story in stories]
        for story, own in zip(stories, keys, strict=True):
            for kind, name in named:
                own += column(db, _FIRST_OF, story, kind, name)
        found = records.articles(db, [key for own in keys for key in own])
    return [[found[key] for key in own] for own in keys]
