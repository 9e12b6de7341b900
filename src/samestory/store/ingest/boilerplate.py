"""Strips an outlet's boilerplate from arriving articles, and from its latest stored ones."""

from collections.abc import Iterator
from dataclasses import replace
from sqlite3 import Connection

from samestory.article import Article
from samestory.cleaning.collection import Boilerplate, may_have_a_label
from samestory.store import records
from samestory.store.database.sql import IN_LIST, column, listed
from samestory.store.ingest.entries import Entry
from samestory.store.results import StoredArticle

_EARLIER_OF_AN_OUTLET = 16
_EARLIER_TITLES = 5000


def strip_boilerplate(db: Connection, entries: list[Entry]) -> list[Entry]:
    """Strip the entries, judging by them and by their outlets' latest stored articles.

    Returns those of the stored ones that only now turn out to hold boilerplate.
    """
    with_body = [e for e in entries if e.cleaned.text or e.cleaned.description]
    latest = "SELECT key FROM articles WHERE source IS ? AND length > 0 ORDER BY key DESC LIMIT ?"
    keys = {
        key
        for source in {entry.cleaned.source for entry in with_body}
        for key in column(db, latest, source, _EARLIER_OF_AN_OUTLET)
    }
    earlier = records.as_cleaned(db, keys - {entry.key for entry in entries})
    boilerplate = Boilerplate()
    boilerplate.observe([*earlier.values(), *(entry.cleaned for entry in entries)])
    boilerplate.observe(_latest_titles(db, entries))
    for entry in entries:
        entry.article = boilerplate.strip(entry.cleaned)
    return list(_stripped_further(db, earlier, boilerplate))


def _latest_titles(db: Connection, entries: list[Entry]) -> Iterator[Article]:
    """An outlet puts each label on only some of its headlines, so it takes more of them to tell."""
    if sources := {e.cleaned.source for e in entries if may_have_a_label(e.cleaned)}:
        query = (
            "SELECT t.title, a.source FROM articles a JOIN texts t USING (key) "
            "WHERE key > (SELECT max(key) FROM articles) - ? AND a.problem IS NULL "
            f"AND +a.source {IN_LIST}"
        )
        for title, source in db.execute(query, (_EARLIER_TITLES, listed(sources))):
            yield Article(title=title, source=source)


def _stripped_further(
    db: Connection, earlier: dict[int, StoredArticle], boilerplate: Boilerplate
) -> Iterator[Entry]:
    stripped = {k: new for k, old in earlier.items() if (new := boilerplate.strip(old)) is not old}
    for key, kept in records.articles(db, stripped, whole=True).items():
        new, cleaned = stripped[key], earlier[key]
        # What was once found to be boilerplate stays out, though these few may not show it.
        best = replace(
            kept,
            title=new.title if kept.title == cleaned.title else kept.title,
            description=kept.description and new.description,
            text=min(kept.text, new.text, key=len),
        )
        if best != kept:
            query = "SELECT version, id_is_given, added FROM articles WHERE key = ?"
            version, id_is_given, added = db.execute(query, (key,)).fetchone()
            yield Entry(key, version, id_is_given, added, cleaned, best)
