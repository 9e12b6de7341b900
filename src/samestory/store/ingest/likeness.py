"""Whether a row is a version of an article that has its id, its URL or its headline.

An id or a link proves nothing alone: exports number their rows from 1, and feeds give many items
one link. Where in doubt the answer is no, and both are kept.
"""

from datetime import timedelta

import numpy as np

from samestory.article import Article
from samestory.models.protocol import Model
from samestory.sources.identity import site_of
from samestory.store.ingest.versions import Version, named_outlet, url_hash

# Feeds move an item's date when they touch it, and a daily column comes back under its title.
_SAME_EDITION = timedelta(hours=20)
_STILL_UPDATED = timedelta(days=2)
_REWORDED = 0.5
_UNCHANGED = 0.9
_OTHER_TEXT = 0.2
_SAME_STORY = 0.5
_COMPARED = 3000
_TITLE_SHINGLE, _BODY_SHINGLE = 3, 10


def is_repeat(new: Version, old: Article, has_title: bool) -> bool:
    """Whether the two agree in all that both of them state.

    `has_title` says that some version of the old one had the row's title.
    """
    article = new.article
    same_link = _same_link(new, old)
    is_tied = same_link or str(article.id) == str(old.id)
    bodies = _bodies(article, old)
    if bool(article.problem) != bool(old.problem):
        if not is_tied:
            return False
    else:
        titles = [has_title or article.title == old.title] if article.title and old.title else []
        agreements = titles + [a.startswith(b) or b.startswith(a) for a, b in bodies]
        if not all(agreements) or not (agreements or same_link or (is_tied and old.problem)):
            return False
    if same_link is False:
        # Aggregators give an item a new link at each poll.
        is_same_item = (article.source, article.published) == (old.source, old.published)
        return not new.is_users and is_same_item and bool(article.published or bodies)
    if _is_another_outlets(new, old, same_link):
        return False
    gap = _gap(article, old)
    return not gap or (is_tied and (bool(bodies) or gap < _SAME_EDITION))


def is_revision(new: Version, old: Article, model: Model, link_is_shared: bool) -> bool:
    """Whether a row with the article's id or URL is the same report, changed."""
    article = new.article
    same_link = _same_link(new, old)
    if article.problem or old.problem:
        return bool(same_link and article.problem and not link_is_shared)
    if same_link is False and site_of(article.url or "") != site_of(old.url or ""):
        return False
    if _is_another_outlets(new, old, same_link):
        return False
    overlaps = [_overlap(a, b, _BODY_SHINGLE) for a, b in _bodies(article, old)]
    body, gap = max(overlaps, default=None), _gap(article, old)
    if gap > _STILL_UPDATED and (body or 0) < _UNCHANGED:
        return False
    if article.title and article.title == old.title and same_link is not False:
        return gap < _SAME_EDITION or body is None or body >= _REWORDED
    if body is not None and not _OTHER_TEXT <= body < _REWORDED:
        is_alike = body >= _REWORDED
    elif article.title and old.title:
        is_alike = _overlap(article.title, old.title, _TITLE_SHINGLE) >= _REWORDED
    else:
        is_alike = body is None
    is_same_moment = article.has_time and article.published == old.published
    has_one_place = not link_is_shared and (same_link or (is_same_moment and same_link is None))
    if not (is_alike or has_one_place):
        return False
    [link] = model.encode([article, old]).fast.link(np.array([0]), np.array([1]))
    return bool(link >= _SAME_STORY)


def _same_link(new: Version, old: Article) -> bool | None:
    """None where one of them has no URL."""
    if not (new.article.url and old.url):
        return None
    return new.article.url == old.url or new.hashes.url == url_hash(old.url)


def _bodies(a: Article, b: Article) -> list[tuple[str, str]]:
    """Their texts, or else their descriptions, where both have one."""
    return [pair for pair in ((a.text, b.text), (a.description, b.description)) if all(pair)][:1]


def _is_another_outlets(new: Version, old: Article, same_link: bool | None) -> bool:
    """A table may list one URL under two outlets. Only its own id makes that a correction."""
    is_corrected = new.id_is_given and str(new.article.id) == str(old.id)
    if same_link and (is_corrected or not new.is_users):
        return False
    one, other = ((named_outlet(article) or "").casefold() for article in (new.article, old))
    return bool(one and other) and one.removeprefix("the ") != other.removeprefix("the ")


def _gap(a: Article, b: Article) -> timedelta:
    """The time that surely lies between them."""
    if not (a.published and b.published):
        return timedelta()
    if a.has_time and b.has_time:
        return abs(a.published - b.published)
    return abs(a.published.date() - b.published.date())


def _overlap(a: str, b: str, length: int) -> float:
    """The share of the shorter text's runs of characters that the longer one has too."""
    one, other = (
        {text[at : at + length] for at in range(max(len(text) - length, 0) + 1)}
        for text in (a[:_COMPARED].casefold(), b[:_COMPARED].casefold())
    )
    return len(one & other) / min(len(one), len(other))
