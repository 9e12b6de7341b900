"""Who was first. A date without a time may be any moment of its day."""

from collections.abc import Sequence
from typing import Literal, TypeVar

from samestory.article import Article

Certainty = Literal["certain", "tie", "unknown"]
Report = TypeVar("Report", bound=Article)

REST_OF_THE_DAY = 24 * 3600 - 1


def slack_of(article: Article) -> int:
    """How many seconds after `published` it may have come out."""
    return 0 if article.has_time else REST_OF_THE_DAY


def earliest(articles: Sequence[Report]) -> tuple[list[Report], Certainty]:
    """The dated articles that may have been the first, those with a time before the others.

    Where they are all of one outlet, that outlet was certainly first.
    """
    spans = [
        (start := article.published.timestamp(), start + slack_of(article), article)
        for article in articles
        if article.published
    ]
    spans.sort(key=lambda span: span[1])
    found = [article for start, _, article in spans if start <= spans[0][1]]
    outlets = {article.source for article in found}
    if len(found) == 1 or (len(outlets) == 1 and None not in outlets):
        return found, "certain"
    return found, "tie" if found and all(article.has_time for article in found) else "unknown"
