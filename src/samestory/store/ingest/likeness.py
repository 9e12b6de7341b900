"""Whether a row is a version of an article that has its id, its URL or its headline.

An id or a link proves nothing alone: exports number their rows from 1, and feeds give many items
one link. Where in doubt the answer is no, and both are kept.
"""

from collections.abc import Callable
from datetime import timedelta
from difflib import SequenceMatcher
from enum import Enum

import numpy as np

from samestory.article import Article
from samestory.models.protocol import Model
from samestory.sources.identity import site_of
from samestory.store.ingest.versions import Version, named_outlet, url_hash

# Feeds move an item's date when they touch it, and a daily column comes back under its title.
_SAME_EDITION = timedelta(hours=20)
_STILL_UPDATED = timedelta(days=2)
_REWORDED = 0.5
_EDITED = 0.8
_UNCHANGED = 0.9
_OTHER_TEXT = 0.2
_SAME_STORY, _RELATED = 0.5, 0.1
_TITLE_COMPARED, _BODY_COMPARED = 200, 3000
_TITLE_SHINGLE, _BODY_SHINGLE = 3, 10


class Numbering(Enum):
    """Whether a row's id comes from the same series as the article's that equals it."""

    SAME = 1
    UNKNOWN = 0
    OTHER = -1


def is_repeat(new: Version, old: Article, numbering: Numbering, has_title: bool) -> bool:
    """Whether the two agree in all that both of them state.

    `has_title` says that some version of the old one had the row's title.
    """
    article = new.article
    same_link = _same_link(new, old)
    is_tied = same_link or (str(article.id) == str(old.id) and numbering is not Numbering.OTHER)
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


def is_correction(new: Version, old: Article) -> bool:
    """Whether the words are the same, so that at most the outlet, the date or the link differs."""
    article = new.article
    if article.problem or old.problem or article.title != old.title:
        return False
    bodies = _bodies(article, old)
    return bool(article.title or bodies) and all(a == b for a, b in bodies)


def is_revision(
    new: Version, old: Article, model: Model, numbering: Numbering, link_is_shared: bool
) -> bool:
    """Whether a row with the article's id or URL is the same report, changed."""
    article = new.article
    same_link = _same_link(new, old)
    if article.problem or old.problem:
        return bool(same_link and article.problem and not link_is_shared)
    if same_link is False and site_of(article.url or "") != site_of(old.url or ""):
        return False
    if _is_another_outlets(new, old, same_link):
        return False
    body, gap = _body_overlap(article, old), _gap(article, old)
    is_named = numbering is Numbering.SAME and same_link is not False
    if gap > _STILL_UPDATED and (body or 0) < (_REWORDED if is_named else _UNCHANGED):
        return False
    if article.title and article.title == old.title and same_link is not False:
        if body is None or body >= _REWORDED:
            return True
        return gap < _SAME_EDITION and (same_link or _link(article, old, model) >= _SAME_STORY)
    if not new.id_is_given and _are_two_anchors(article.url, old.url):
        return False
    if is_named or (same_link and not link_is_shared):
        return _link(article, old, model) >= _RELATED
    is_alike = _is_alike(article, old, same_link, numbering)
    return is_alike and _link(article, old, model) >= _SAME_STORY


def _is_alike(a: Article, b: Article, same_link: bool | None, numbering: Numbering) -> bool:
    body, has_titles = _body_overlap(a, b), bool(a.title and b.title)
    if numbering is Numbering.OTHER and not same_link:
        # The id is equal by chance, so the words alone must show it.
        is_touched = not has_titles or _is_edited(a.title, b.title, of=max)
        return is_touched and (has_titles if body is None else body >= _UNCHANGED)
    if same_link is None and _is_same_moment(a, b):
        return True
    if body is not None and not _OTHER_TEXT <= body < _REWORDED:
        return body >= _REWORDED
    if not has_titles:
        return body is None
    # Two outlets word one story much alike, and only an edit keeps the words in order.
    if same_link or _is_same_outlet(a, b):
        return _is_reworded(a.title, b.title)
    return _is_edited(a.title, b.title)


def resemblance(new: Version, old: Article) -> int:
    """1 if the two have the same words, -1 if they are unlike, and else 0."""
    article = new.article
    same_link = _same_link(new, old)
    if _is_another_outlets(new, old, same_link):
        return -1
    if is_correction(new, old):
        return 1
    if same_link or article.problem or old.problem:
        return 0
    if _is_same_moment(article, old) and _is_same_outlet(article, old):
        return 0
    if (body := _body_overlap(article, old)) is not None and body >= _REWORDED:
        return 0
    return -1 if article.title and old.title and not _is_edited(article.title, old.title) else 0


def _link(a: Article, b: Article, model: Model) -> float:
    return float(model.encode([a, b]).fast.link(np.array([0]), np.array([1]))[0])


def _is_same_moment(a: Article, b: Article) -> bool:
    return a.has_time and a.published == b.published


def _same_link(new: Version, old: Article) -> bool | None:
    """None where one of them has no URL."""
    if not (new.article.url and old.url):
        return None
    return new.article.url == old.url or new.hashes.url == url_hash(old.url)


def _are_two_anchors(*urls: str | None) -> bool:
    """As the posts of a live blog are. A fragment with `=` only tracks the reader."""
    fragments = {(url or "").partition("#")[2] for url in urls}
    return sum(bool(fragment) and "=" not in fragment for fragment in fragments) > 1


def _bodies(a: Article, b: Article) -> list[tuple[str, str]]:
    """Their texts, or else their descriptions, where both have one."""
    return [pair for pair in ((a.text, b.text), (a.description, b.description)) if all(pair)][:1]


def _is_another_outlets(new: Version, old: Article, same_link: bool | None) -> bool:
    """A table may list one URL under two outlets. Only its own id makes that a correction."""
    is_corrected = new.id_is_given and str(new.article.id) == str(old.id)
    if same_link and (is_corrected or not new.is_users):
        return False
    one, other = _outlet(new.article), _outlet(old)
    return bool(one and other) and one != other


def _is_same_outlet(a: Article, b: Article) -> bool:
    return _outlet(a) == _outlet(b) != "" or a.source == b.source is not None


def _outlet(article: Article) -> str:
    return (named_outlet(article) or "").casefold().removeprefix("the ")


def _gap(a: Article, b: Article) -> timedelta:
    """The time that surely lies between them."""
    if not (a.published and b.published):
        return timedelta()
    if a.has_time and b.has_time:
        return abs(a.published - b.published)
    return abs(a.published.date() - b.published.date())


def _body_overlap(a: Article, b: Article) -> float | None:
    return next((_overlap(*pair, _BODY_SHINGLE) for pair in _bodies(a, b)), None)


def _is_reworded(title: str, other: str) -> bool:
    return _overlap(title, other, _TITLE_SHINGLE) >= _REWORDED


def _is_edited(title: str, other: str, of: Callable[[int, int], int] = min) -> bool:
    """Whether they share, in one order, nearly all `of` the shorter title or of the longer."""
    if title == other or not _is_reworded(title, other):
        return title == other
    a, b = (text[:_TITLE_COMPARED].casefold() for text in (title, other))
    blocks = SequenceMatcher(None, a, b, autojunk=False).get_matching_blocks()
    return sum(block.size for block in blocks) >= _EDITED * of(len(a), len(b))


def _overlap(a: str, b: str, length: int) -> float:
    """The share of the shorter text's runs of characters that the longer one has too."""
    one, other = (
        {text[at : at + length] for at in range(max(len(text) - length, 0) + 1)}
        for text in (a[:_BODY_COMPARED].casefold(), b[:_BODY_COMPARED].casefold())
    )
    return len(one & other) / min(len(one), len(other))
