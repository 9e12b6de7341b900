"""From formats 1 and 2, which differ only in their indexes, to format 3.

The articles become one import. The texts, encodings and stories stay where they are.
"""

import json
import re
from collections import defaultdict
from dataclasses import fields
from hashlib import blake2b
from sqlite3 import Connection

from samestory.article import Article
from samestory.outputs.cells import to_json
from samestory.sources.identity import stable_id
from samestory.store import records
from samestory.store.browse import catalog
from samestory.store.database.schema import create_tables, run_script
from samestory.store.database.sql import IN_LIST, column, listed, save_setting, setting, value
from samestory.store.ingest import imports
from samestory.store.ingest.versions import Version
from samestory.store.review import queue
from samestory.store.search import vectors, words
from samestory.store.stories.membership import follow
from samestory.stories.precedence import slack_of

_ARTICLES_AT_ONCE = 5000
_SET_ASIDE = """
    DROP TABLE IF EXISTS outlines;
    DROP TABLE facets;
    DROP TABLE tallies;
    ALTER TABLE stories DROP COLUMN reports;
    ALTER TABLE stories DROP COLUMN heat;
    ALTER TABLE articles RENAME TO old_articles;
    ALTER TABLE decisions RENAME TO old_decisions;
"""
# A standing of 2 outweighs any merit, so each story keeps its headline.
_COPY = """
    INSERT INTO articles
    SELECT key, a.id, id_is_number, 1, key, problem, NULL, lang, source,
        iif(dated, max(time, (julianday() - julianday('1970-01-01')) * 86400), time),
        time, dated, 0, length, merit, iif(s.lead IS key, 2, 0), story, story, family, copy_of, link
    FROM old_articles a LEFT JOIN stories s ON s.id = a.story;

    UPDATE totals SET (articles, stories) = (SELECT total(size), count(*) FROM stories);

    INSERT INTO decisions SELECT id, kind, made, story, other, a, b, '', 0, NULL
    FROM old_decisions LEFT JOIN (SELECT decision, a, b, min(rowid) FROM rulings GROUP BY 1)
    ON decision = id;
    INSERT INTO pair_labels SELECT * FROM rulings;

    INSERT INTO joins SELECT m.story, m.id, NULL,
        coalesce(
            (SELECT max(key) FROM pins WHERE decision = d.id),
            (SELECT value FROM settings WHERE name = 'last_article')
        ),
        0, d.id, NULL
    FROM merged m LEFT JOIN old_decisions d
    ON d.id = (SELECT max(id) FROM old_decisions WHERE kind = 'merge' AND other = m.id);
"""
_DROP = """
    DROP TABLE pins;
    DROP TABLE rulings;
    DROP TABLE doubts;
    DROP TABLE old_decisions;
    DROP TABLE old_articles;
"""


def migrate(db: Connection) -> None:
    query = (
        "SELECT type, name FROM sqlite_master WHERE type IN ('index', 'trigger') AND sql NOT NULL"
    )
    for kind, name in db.execute(query).fetchall():
        db.execute(f'DROP {kind} "{name}"')
    run_script(db, _SET_ASIDE)
    create_tables(db)
    run_script(db, _COPY)
    _make_import(db)
    _flatten_merges(db)
    _place_by_decisions(db)
    stories = column(db, "SELECT id FROM stories")
    _copy_queue(db, stories)
    _rename_feed_items(db)
    run_script(db, _DROP)
    catalog.save(db)
    # Their first use fills them, which takes the model.
    vectors.create(db)
    words.create(db)


def _make_import(db: Connection) -> None:
    keys = column(db, "SELECT key FROM articles ORDER BY key")
    save_setting(db, "last_version", setting(db, "last_article"))
    if not keys:
        return
    number = imports.record(db, imports.Source("Articles of an earlier version", "migration"))
    imports.finish(db, number)
    for start in range(0, len(keys), _ARTICLES_AT_ONCE):
        stored = records.as_cleaned(db, keys[start : start + _ARTICLES_AT_ONCE])
        query = f"SELECT key, digest, lang FROM old_articles WHERE key {IN_LIST} ORDER BY key"
        old = db.execute(query, (listed(stored),))
        rows = {key: _version(stored[key], digest, lang) for key, digest, lang in old}
        imports.save_versions(db, ((key, key, row) for key, row in rows.items()))
        imports.save_rows(
            db,
            number,
            [*rows],
            ["problem" if r.article.problem else "added" for r in rows.values()],
        )
        db.executemany(
            "UPDATE articles SET id_is_given = ?, given_lang = ?, slack = ? * dated WHERE key = ?",
            ((r.id_is_given, r.article.lang, slack_of(r.article), key) for key, r in rows.items()),
        )


def _version(stored: Article, digest: bytes, lang: str | None) -> Version:
    article = Article(**{field.name: getattr(stored, field.name) for field in fields(Article)})
    if _digest_without_language(article) != digest:
        article.lang = lang
    row = Version.of(article, article)
    # An id from the content was made before cleaning, so only its form still shows it.
    if not article.url and re.fullmatch("[0-9a-f]{16}", str(article.id)):
        row.id_is_given = False
    return row


def _digest_without_language(a: Article) -> bytes:
    """Format 2 kept the detected language. Only its digest shows whether the row named one."""
    address = stable_id(Article(url=a.url)) if a.url else None
    cells = [a.title, a.description, a.text, None, a.published, address, a.source, a.problem]
    return blake2b(to_json([cells, sorted(a.extra.items(), key=str)]), digest_size=8).digest()


def _flatten_merges(db: Connection) -> None:
    """An id led to the one that absorbed it, and now leads straight to its story."""
    onward = "FROM merged AS next WHERE next.id = merged.story"
    while db.execute(f"UPDATE merged SET story = next.story {onward}").rowcount:
        pass


def _place_by_decisions(db: Connection) -> None:
    """A pin has the story that an article was in when a decision was made about it."""
    pins = defaultdict(list)
    for key, *pin in db.execute(
        "SELECT key, decision, p.story, kind, other FROM pins p "
        "JOIN old_decisions d ON d.id = decision ORDER BY decision"
    ):
        pins[key].append(pin)
    for key, own in pins.items():
        part = own[0][1]
        for decision, story, kind, other in own:
            is_split = kind in ("split", "detach")
            if is_split or (story == other if kind == "merge" else not other):
                row = key, decision, part if is_split else None
                db.execute("INSERT INTO placements VALUES (?, ?, ?)", row)
            part = other if is_split else part
        if follow(db, part) == value(db, "SELECT story FROM articles WHERE key = ?", key):
            db.execute("UPDATE articles SET part = ? WHERE key = ?", (part, key))


def _copy_queue(db: Connection, stories: list[int]) -> None:
    """The open items, and those that a decision settled, which undoing it brings back."""
    items = db.execute(
        "SELECT id, story, kind, subject, partner, link, doubt FROM doubts"
    ).fetchall()
    were_open = listed(item[0] for item in items)
    for answered in column(db, "SELECT answered FROM old_decisions ORDER BY id DESC"):
        items += json.loads(answered)
    db.executemany(
        "INSERT OR IGNORE INTO review_items (id, kind, a, b, link, doubt, story) "
        "VALUES (?, ?, ?, ?, ?, ?, ?)",
        (
            (
                id_,
                kind,
                *((story, a) if kind == "merge" else (a, b)),
                link,
                doubt,
                follow(db, story),
            )
            for id_, story, kind, a, b, link, doubt in items
        ),
    )
    queue.settle(db, stories)
    db.execute(f"DELETE FROM review_items WHERE is_open AND id NOT {IN_LIST}", (were_open,))
    queue.settle(db, stories)


def _rename_feed_items(db: Connection) -> None:
    for address, seen in db.execute("SELECT address, seen FROM feeds").fetchall():
        items = {f"{words} {link}": tries for link, (words, tries) in json.loads(seen).items()}
        db.execute("UPDATE feeds SET seen = ? WHERE address = ?", (json.dumps(items), address))
