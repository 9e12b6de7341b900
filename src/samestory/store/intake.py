"""Sorts a batch of rows into the new, the changed and the known, and strips boilerplate."""

import time
from collections.abc import Collection, Iterator
from dataclasses import replace
from hashlib import blake2b
from sqlite3 import Connection
from typing import Any

from samestory.article import Article
from samestory.cleaning.collection import Boilerplate
from samestory.outputs.writing import to_json
from samestory.sources.identity import stable_id
from samestory.sources.options import ReadCounts
from samestory.store import records
from samestory.store.database import IN_LIST, column, listed, take_numbers, to_seconds
from samestory.store.records import Entry
from samestory.store.results import Outcome, Status

_NOT_STORED: list[Any] = [0, b"", 0.0, False, None]
_EARLIER_OF_AN_OUTLET = 16
# Beyond the widest gap between time zones, a date in the future is a mistake.
_FUTURE_SECONDS = 24 * 3600


def take_in(db: Connection, batch: list[Article]) -> tuple[list[Outcome], list[Entry]]:
    """An outcome for each row, still without its story, and an entry for each to be saved."""
    names = [records.name_of(article.id) for article in batch]
    last = dict(zip(names, range(len(batch)), strict=True))
    query = f"SELECT id, key, digest, time, dated, problem FROM articles WHERE id {IN_LIST}"
    stored: dict[str, list[Any]] = {
        name: rest for name, *rest in db.execute(query, (listed(last),))
    }
    # A row that holds no article never replaces one that does.
    last |= {name: place for place, name in enumerate(names) if not batch[place].problem}
    keys = iter(take_numbers(db, "last_article", len(last) - len(stored)))
    now = time.time()
    outcomes, entries = [], []
    for place, (name, article) in enumerate(zip(names, batch, strict=True)):
        digest = _digest(article)
        key, old_digest, old_time, was_dated, old_problem = stored.get(name, _NOT_STORED)
        status: Status = "updated" if key and not old_problem else "added"
        if place != last[name]:
            status = "unchanged" if digest == _digest(batch[last[name]]) else "superseded"
        elif digest == old_digest or (status == "updated" and _is_poorer(db, article, key)):
            status = "unchanged"
        else:
            seconds = to_seconds(article.published) if article.published else None
            dated = seconds is not None and seconds < now + _FUTURE_SECONDS
            if seconds is None or not dated:
                seconds = old_time if key and not was_dated else now
            entries.append(Entry(key or next(keys), digest, article, article, seconds, dated))
        status = "problem" if article.problem else status
        outcomes.append(Outcome(article.id, status, None, article.problem, article.origin))
    return outcomes, entries


def note_superseding(counts: ReadCounts) -> None:
    """The reader's notice of a repeated id does not know that a store keeps only one."""
    if repeated := counts.notices.get("id"):
        repeated.first = repeated.first.replace("Both are kept", "The later one is kept")


def _digest(a: Article) -> bytes:
    address = stable_id(Article(url=a.url)) if a.url else None
    fields = [a.title, a.description, a.text, a.lang, a.published, address, a.source, a.problem]
    return blake2b(to_json([fields, sorted(a.extra.items(), key=str)]), digest_size=8).digest()


def without_language(db: Connection, keys: Collection[int]) -> list[int]:
    """Those of the stored articles whose rows named no language. Only the digest still tells."""
    digests = dict(
        db.execute(f"SELECT key, digest FROM articles WHERE key {IN_LIST}", [listed(keys)])
    )
    cleaned = records.articles(db, keys, whole=True, stripped=False)
    return [key for key, a in cleaned.items() if _digest(replace(a, lang=None)) == digests[key]]


def _is_poorer(db: Connection, article: Article, key: int) -> bool:
    """Whether the row is a wall, or the same headline without the body that the store has."""
    if article.problem or article.text:
        return bool(article.problem)
    old = records.articles(db, [key], stripped=False)[key]
    return bool(old.text) and old.title == article.title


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
    earlier = records.articles(db, keys - {e.key for e in entries}, whole=True, stripped=False)
    boilerplate = Boilerplate()
    boilerplate.observe([*earlier.values(), *(entry.cleaned for entry in with_body)])
    for entry in with_body:
        entry.article = boilerplate.strip(entry.cleaned)
    return list(_stripped_further(db, earlier, boilerplate))


def _stripped_further(
    db: Connection, earlier: dict[int, Article], boilerplate: Boilerplate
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
            query = "SELECT digest, time, dated FROM articles WHERE key = ?"
            digest, seconds, dated = db.execute(query, (key,)).fetchone()
            yield Entry(key, digest, cleaned, best, seconds, dated)
