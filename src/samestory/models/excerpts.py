"""The part of an article that is kept, packed, in case a reranker has to read it."""

import zlib
from datetime import datetime

import msgspec

from samestory.article import Article

TRANSLATED_FIELDS = ("title_en", "description_en", "text_en")
_CHARACTERS = 4000  # more than the 512 tokens that a transformer reads

_Packed = tuple[str, str, str, str | None, datetime | None, dict[str, str]]
_decoder = msgspec.msgpack.Decoder(_Packed)


def excerpt(article: Article) -> Article:
    given = ((name, article.extra.get(name)) for name in TRANSLATED_FIELDS)
    # These fields are not cleaned, and may hold half of an emoji.
    translated = {
        name: text[:_CHARACTERS].encode(errors="ignore").decode()
        for name, text in given
        if text and isinstance(text, str)
    }
    return Article(
        title=article.title[:_CHARACTERS],
        description=article.description[:_CHARACTERS],
        text=article.text[:_CHARACTERS],
        lang=article.lang,
        published=article.published,
        extra=translated,
    )


def pack(article: Article) -> bytes:
    a = excerpt(article)
    fields = (a.title, a.description, a.text, a.lang, a.published, a.extra)
    return zlib.compress(msgspec.msgpack.encode(fields), 1)


def unpack(packed: bytes) -> Article:
    title, description, text, lang, published, extra = _decoder.decode(zlib.decompress(packed))
    return Article("", title, description, text, lang, published, extra=extra)
