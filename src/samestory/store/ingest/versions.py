"""An article as one row gave it: how it is kept, and how later ones update it."""

import json
import re
import zlib
from dataclasses import dataclass, fields, replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from hashlib import blake2b
from typing import Any, NamedTuple, Self

from samestory.article import Article
from samestory.outputs.cells import without_surrogates
from samestory.sources.identity import site_of, stable_id
from samestory.sources.web.links import SHORTEST_FULL_TEXT

_OPENING = 300
_MADE_ID = re.compile("[0-9a-f]{16}")
_FIELDS = [field.name for field in fields(Article) if field.name != "origin"]
_TYPE = "\0type"
_TYPES: dict[str, tuple[type, Any, Any]] = {
    "datetime": (datetime, datetime.isoformat, datetime.fromisoformat),
    "date": (date, date.isoformat, date.fromisoformat),
    "time": (time, time.isoformat, time.fromisoformat),
    "duration": (timedelta, timedelta.total_seconds, lambda seconds: timedelta(seconds=seconds)),
    "decimal": (Decimal, str, Decimal),
    "bytes": (bytes, bytes.hex, bytes.fromhex),
    "set": (set, list, list),
}


class Hashes(NamedTuple):
    """What finds the stored articles that a row may be a version of."""

    url: int | None
    title: int | None
    body: int | None
    cells: int | None
    """Of the table row, so the same whichever of its columns are named."""

    @classmethod
    def of(cls, article: Article) -> Self:
        body = (article.text or article.description)[:_OPENING]
        title = _hash_of_text(article.title)
        return cls(url_hash(article.url), title, _hash_of_text(body), _hash_of_cells(article))


@dataclass(slots=True)
class Version:
    article: Article
    """Cleaned."""
    id_is_given: bool
    is_users: bool = True
    """False for a feed's item or a page, which the user did not write."""
    hashes: Hashes = Hashes(None, None, None, None)  # noqa: RUF009  (a tuple)
    digest: int = 0
    data: bytes = b""
    """The article as it was read, for `unpack`."""

    @classmethod
    def of(cls, given: Article, cleaned: Article) -> Self:
        is_given = has_own_id(given)
        packed = _pack({n: v for n in _FIELDS if (v := getattr(given, n)) or n == "id"})
        # SQLite takes only valid Unicode, and cleaning has seen to the texts.
        for name in ("url", "source", "lang", "problem"):
            if (field := getattr(cleaned, name)) and not field.isascii():
                setattr(cleaned, name, without_surrogates(field))
        cleaned.row = None
        is_users = is_given or given.row is not None
        hashes = Hashes.of(given)
        return cls(cleaned, is_given, is_users, hashes, _hash(packed), zlib.compress(packed, 3))


def _pack(cells: dict[str, Any]) -> bytes:
    return _ENCODER.encode(cells).encode(errors="surrogatepass")


def unpack(data: bytes) -> Article:
    text = zlib.decompress(data).decode(errors="surrogatepass")
    return Article(**json.loads(text, object_hook=_typed))


def has_own_id(article: Article) -> bool:
    id_ = article.id
    if not isinstance(id_, str) or not _MADE_ID.fullmatch(id_):
        return True
    return id_ in (article.row or {}).values() or id_ != stable_id(article)


def url_hash(url: str | None) -> int | None:
    """The same for URLs that differ only in tracking parameters."""
    return int(stable_id(Article(url=url)), 16) - 2**63 if url else None


def named_outlet(article: Article) -> str | None:
    """The outlet, unless it is only the site of the URL."""
    return None if article.url and article.source == site_of(article.url) else article.source


def updated(stored: Version, new: Version) -> Version:
    """The stored article with what a later version supplies. The rest is kept."""
    old, given = stored.article, new.article
    if given.problem and not old.problem:
        return stored
    if old.problem:
        title, description, text = given.title, given.description, given.text
    else:
        title, description = given.title or old.title, given.description or old.description
        is_teaser = not new.is_users and len(given.text) < min(SHORTEST_FULL_TEXT, len(old.text))
        text = old.text if is_teaser else given.text or old.text
    dated = given if given.published and not _is_vaguer(given, old) else old
    # A link that changes at each poll, or only in its tracking, is no news.
    has_moved = new.is_users and given.url and url_hash(given.url) != url_hash(old.url)
    url = given.url if has_moved or not old.url else old.url
    outlets = named_outlet(given), named_outlet(old)
    source = next(filter(None, outlets if new.is_users else outlets[::-1]), None)
    supplied = {n: v for n, v in given.extra.items() if v not in _BLANK or n not in old.extra}
    article = replace(
        old,
        id=given.id if new.id_is_given else old.id,
        title=title,
        description=description,
        text=text,
        lang=given.lang or old.lang,
        published=dated.published,
        date_only=dated.date_only,
        url=url,
        source=source or (site_of(url) if url else None),
        problem=given.problem,
        extra=old.extra | supplied,
    )
    return replace(stored, article=article, id_is_given=stored.id_is_given or new.id_is_given)


def _is_vaguer(new: Article, old: Article) -> bool:
    """Whether the new one has only the day of the old one's time."""
    days = {article.published.date() for article in (new, old) if article.published}
    return old.has_time and not new.has_time and len(days) == 1


def _hash_of_text(text: str) -> int | None:
    plain = " ".join(text.split()).casefold()
    return _hash(plain.encode(errors="surrogatepass")) if plain else None


def _hash_of_cells(article: Article) -> int | None:
    """None for a row that only points to its article, since the page may be another tomorrow."""
    row, words = article.row or {}, (article.title, article.description, article.text)
    has_words = any(
        isinstance(cell, str) and (cell.strip() or None) in words for cell in row.values()
    )
    return _hash(_pack(row)) if has_words else None


def _hash(data: bytes) -> int:
    return int.from_bytes(blake2b(data, digest_size=8).digest(), signed=True)


def _tagged(cell: Any) -> Any:
    """JSON has no dates or decimals, and a table must come back with the types that it had."""
    for name, (kind, encode, _) in _TYPES.items():
        if isinstance(cell, kind):
            return {_TYPE: name, "value": encode(cell)}
    return cell.tolist() if hasattr(cell, "tolist") else str(cell)


def _typed(found: dict[str, Any]) -> Any:
    return _TYPES[found[_TYPE]][2](found["value"]) if found.get(_TYPE) in (*_TYPES,) else found


_BLANK = (None, "")
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_tagged)
