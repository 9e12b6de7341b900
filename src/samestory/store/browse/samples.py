"""A few articles of each story, to show beside its lead."""

from collections.abc import Sequence
from sqlite3 import Connection

from samestory.article import Article
from samestory.store import records
from samestory.store.database.connection import Database
from samestory.store.database.sql import column

_SPREAD = 6
# It looks at only some of a story's articles, so that a large story costs no more than a small one.
_SOME = "SELECT -merit, key, copy_of > 0, source, lang FROM articles WHERE story = ? LIMIT 24"
_FIRST_OF = """
    SELECT key FROM facets f CROSS JOIN articles a ON a.story = f.story
    WHERE f.story = ? AND f.kind = ? AND f.name = ?
        AND a.time = coalesce(f.earliest, a.time) AND f.name = iif(f.kind = 'lang', lang, source)
    LIMIT 1
"""


def samples(
    database: Database, stories: Sequence[int], lang: Sequence[str], source: Sequence[str]
) -> list[list[Article]]:
    """For each story, the first of each language and outlet named, and a spread of others."""
    named = [("lang", name) for name in lang] + [("source", name) for name in source]
    with database.reading() as db:
        keys = [_spread(db, story) for story in stories]
        for story, own in zip(stories, keys, strict=True):
            for kind, name in named:
                own += column(db, _FIRST_OF, story, kind, name)
        found = records.headlines(db, [key for own in keys for key in own])
    return [[found[key] for key in own] for own in keys]


def _spread(db: Connection, story: int) -> list[int]:
    """Reports before reprints, and the best of each outlet and language before any second."""
    outlets: dict[str | None, int] = {}
    languages: dict[str | None, int] = {}
    ranked = []
    for place, (_, key, is_copy, source, lang) in enumerate(sorted(db.execute(_SOME, (story,)))):
        outlets[source] = outlets.get(source, 0) + 1
        languages[lang] = languages.get(lang, 0) + 1
        ranked.append((is_copy, outlets[source], languages[lang], place, key))
    return [entry[-1] for entry in sorted(ranked)[:_SPREAD]]
