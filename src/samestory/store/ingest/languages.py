"""Gives stored articles the languages that `cluster` finds for them."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from sqlite3 import Connection

from samestory.cleaning.language import detect_in_collection, detect_language
from samestory.store import records
from samestory.store.browse.catalog import catalog
from samestory.store.database.sql import IN_LIST, listed
from samestory.store.ingest.entries import Entry
from samestory.stories.members import Placement

_STRAY_SHARE = 0.05


def set_languages(db: Connection, entries: list[Entry]) -> None:
    stored = catalog(db).articles_by("lang").items()
    articles = [Placement.of(entry.article).article for entry in entries]
    found = detect_in_collection(articles, {(None, lang): count for lang, count in stored})
    for entry, lang in zip(entries, found, strict=True):
        entry.article = replace(entry.article, lang=lang)


def mend_strays(db: Connection, stories: Iterable[int]) -> None:
    """Read each story's strays again with its main language as a hint.

    An early article had no collection yet to correct it.
    """
    counts: defaultdict[int, Counter[str]] = defaultdict(Counter)
    query = f"SELECT story, lang FROM articles WHERE story {IN_LIST} AND lang NOT NULL"
    for story, lang in db.execute(query, (listed(stories),)):
        counts[story][lang] += 1
    doubted: dict[int, str] = {}
    for story, own in counts.items():
        [(main, most)] = own.most_common(1)
        if strays := [lang for lang, count in own.items() if count <= _STRAY_SHARE * most]:
            query = "SELECT key FROM articles WHERE story = ? AND given_lang IS NULL"
            query += f" AND lang {IN_LIST}"
            doubted |= {key: main for (key,) in db.execute(query, (story, listed(strays)))}
    articles = records.articles(db, doubted)
    found = [detect_language(replace(a, lang=doubted[key])) for key, a in articles.items()]
    mended = [
        (lang, key) for key, lang in zip(articles, found, strict=True) if lang != articles[key].lang
    ]
    db.executemany("UPDATE articles SET lang = ? WHERE key = ?", mended)
