"""A story in a few lines, as an alert, a brief and a feed show it."""

import re
from collections import defaultdict
from collections.abc import Collection, Container, Sequence
from dataclasses import dataclass
from datetime import datetime
from sqlite3 import Connection
from typing import NamedTuple

from samestory.article import Article
from samestory.sources.identity import is_url
from samestory.sources.web.secrets import without_password
from samestory.store import records
from samestory.store.browse.catalog import catalog
from samestory.store.database.sql import IN_LIST, column, listed, to_time
from samestory.store.session import Session
from samestory.stories.headlines import Headline, headlines_for

_LINKS = 5
_READ_FOR_A_HEADLINE = 8


@dataclass(frozen=True, slots=True)
class Link:
    outlet: str | None
    url: str | None


@dataclass(frozen=True, slots=True)
class Bulletin:
    story: int
    size: int
    headline: str
    lang: str | None
    """That of the headline."""
    note: str | None
    """A gloss or translation of a headline that is not in the reader's language."""
    url: str | None
    """Of the article with that headline."""
    outlets: list[str]
    """The earliest first."""
    links: list[Link]
    """To a few outlets' articles, those in the reader's language first."""
    first: datetime
    last: datetime


class _Member(NamedTuple):
    key: int
    lang: str | None
    outlet: str | None
    time: float
    is_copy: bool


def bulletins(
    session: Session, keys: Sequence[int], reader: str | None, among: Container[int] | None = None
) -> list[Bulletin]:
    """For the story of each of these articles. The article gives the headline, unless it is not in
    the reader's language and another is. `among` limits which others are quoted or linked."""
    db, distinct = session.db, list(dict.fromkeys(keys))
    query = f"SELECT key, story FROM articles WHERE key {IN_LIST}"
    story_of = dict(db.execute(query, (listed(distinct),)))
    members = _members(db, set(story_of.values()))
    offered = members
    if among is not None:
        offered = {story: [m for m in own if m.key in among] for story, own in members.items()}
    shown = records.headlines(db, distinct)
    headlines = {key: Headline.of(shown[key]) for key in distinct}
    if foreign := [key for key in distinct if reader and shown[key].lang != reader]:
        samples = [_sample(offered[story_of[key]], key, reader) for key in foreign]
        read = records.articles(db, {key for sample in samples for key in sample})
        stories = [[read[key] for key in sample] for sample in samples]
        headlines.update(zip(foreign, headlines_for(stories, session.model, reader), strict=True))
    linked = {}
    for key, headline in headlines.items():
        titled = getattr(headline.article, "key", key)
        linked[key] = _linked(offered[story_of[key]], (titled, key), headline.lang)
    shown |= records.headlines(db, {m.key for own in linked.values() for m in own} - shown.keys())

    def bulletin(key: int) -> Bulletin:
        own, headline = members[story_of[key]], headlines[key]
        return Bulletin(
            story_of[key],
            len(own),
            headline.text,
            headline.lang,
            headline.note if headline.translation or _tells(headline.gloss) else None,
            _url(headline.article),
            list(dict.fromkeys(member.outlet for member in own if member.outlet)),
            [Link(member.outlet, _url(shown[member.key])) for member in linked[key]],
            to_time(own[0].time),
            to_time(own[-1].time),
        )

    made = {key: bulletin(key) for key in distinct}
    return [made[key] for key in keys]


def outlets_of(db: Connection, stories: Collection[int]) -> dict[int, int]:
    """How many each story has. Articles that name no outlet still come from one."""
    return {
        story: max(1, len({member.outlet for member in own} - {None}))
        for story, own in _members(db, stories).items()
    }


def _members(db: Connection, stories: Collection[int]) -> dict[int, list[_Member]]:
    """The earliest first. An outlet has one name, however its articles spell it."""
    known, members = catalog(db), defaultdict(list)
    rows = known.rows_of(
        column(db, f"SELECT key FROM articles WHERE story {IN_LIST}", listed(stories))
    )
    rows = rows[known.time[rows].argsort(kind="stable")]
    langs, outlets = (
        [names[number] or None for number in by_origin[known.origin[rows]].tolist()]
        for names, by_origin in map(known.labels, ("lang", "source"))
    )
    cells = (each[rows].tolist() for each in (known.story, known.keys, known.time, known.is_copy))
    for lang, outlet, story, key, time, is_copy in zip(langs, outlets, *cells, strict=True):
        members[story].append(_Member(key, lang, outlet, time, is_copy))
    return members


def _linked(members: list[_Member], keys: tuple[int, int], lang: str | None) -> list[_Member]:
    """One article for each of a few outlets, these two first."""

    def rank(member: _Member) -> tuple[bool, ...]:
        return member.key != keys[0], member.key != keys[1], member.lang != lang, member.is_copy

    by_outlet: dict[str | int, _Member] = {}
    for member in sorted(members, key=rank):
        by_outlet.setdefault(member.outlet or member.key, member)
        if len(by_outlet) == _LINKS:
            break
    return list(by_outlet.values())


def _sample(members: list[_Member], key: int, reader: str | None) -> list[int]:
    others = sorted((m for m in members if m.key != key), key=lambda m: m.lang != reader)
    return [key, *(member.key for member in others[:_READ_FOR_A_HEADLINE])]


def _tells(gloss: str | None) -> bool:
    """Numbers and an abbreviation or two say nothing of what a story is about."""
    return len(re.findall(r"[^\W\d]{3,}", gloss or "")) > 1


def _url(article: Article) -> str | None:
    return without_password(article.url) if article.url and is_url(article.url) else None
