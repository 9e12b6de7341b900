"""Gives stored articles the languages that `cluster` finds for them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from sqlite3 import Connection

from samestory.article import Article
from samestory.cleaning.language import detect_languages, main_and_strays
from samestory.store import records
from samestory.store.database.sql import IN_LIST, listed
from samestory.store.ingest.entries import Entry
from samestory.stories.results import Placement


def set_languages(entries: list[Entry]) -> None:
    for entry, lang in zip(entries, _detect(entry.article for entry in entries), strict=True):
        entry.article = replace(entry.article, lang=lang)


def _detect(articles: Iterable[Article]) -> list[str | None]:
    return detect_languages(Placement.of(article).article for article in articles)


def mend_strays(db: Connection, stories: Iterable[int]) -> set[int]:
    """Read each story's strays again with its main language as a hint. Returns those changed."""
    counts: defaultdict[int, dict[str, int]] = defaultdict(dict)
    query = f"SELECT story, name, articles FROM facets WHERE story {IN_LIST} AND +kind = 'lang'"
    for story, lang, count in db.execute(query, (listed(stories),)):
        counts[story][lang] = count
    doubted: dict[int, tuple[int, str | None]] = {}
    for story, own in counts.items():
        main, strays = main_and_strays(own)
        if strays:
            query = "SELECT key FROM articles WHERE story = ? AND given_lang IS NULL"
            query += f" AND lang {IN_LIST}"
            doubted |= {key: (story, main) for (key,) in db.execute(query, (story, listed(strays)))}
    articles = records.articles(db, doubted)
    found = _detect(replace(article, lang=doubted[key][1]) for key, article in articles.items())
    mended = [
        (lang, key) for key, lang in zip(articles, found, strict=True) if lang != articles[key].lang
    ]
    db.executemany("UPDATE articles SET lang = ? WHERE key = ?", mended)
    return {doubted[key][0] for _, key in mended}
