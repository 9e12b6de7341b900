"""A story as the templates show it, whether it comes from `cluster` or from a store."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import TYPE_CHECKING

from samestory.article import Article
from samestory.stories.headlines import Headline, headline_of

if TYPE_CHECKING:
    from samestory.store.results import Hit

OTHERS_SHOWN = 3


@dataclass(frozen=True, slots=True)
class Card:
    id: int
    lead: Article
    others: list[Article]
    size: int
    independent: int
    outlets: int
    languages: int
    span: timedelta | None
    timeline: list[int]
    recent: int = 0
    headline: Headline | None = None
    """For a reader. `lead` is then the article that it comes from."""
    hit: "Hit | None" = None

    def pieces(self, text: str) -> list[str]:
        """The text, cut so that every second piece is a word that matched."""
        if not (self.hit and self.hit.words):
            return [text]
        words = "|".join(map(re.escape, sorted(self.hit.words, key=len, reverse=True)))
        return re.split(f"(?<![a-z])({words})(?![a-z])", text, flags=re.IGNORECASE)


@dataclass(slots=True)
class Report:
    """An article with its reprints folded under it. Not all of them need be listed."""

    article: Article
    reprints: list[Article] = field(default_factory=list)
    reprint_count: int = 0


def varied(lead: Article, *tiers: Sequence[Article]) -> list[Article]:
    """A few headlines to stand beside the lead's, from other languages and outlets if possible.

    Each tier of candidates is used up before the next.
    """
    chosen = [lead]
    for candidates in tiers:
        while len(chosen) <= OTHERS_SHOWN:
            headlines = {headline_of(a) for a in chosen}
            languages, outlets = {a.lang for a in chosen}, {a.source for a in chosen}
            if not (candidates := [a for a in candidates if headline_of(a) not in headlines]):
                break
            chosen.append(min(candidates, key=lambda a: (a.lang in languages, a.source in outlets)))
    return chosen[1:]


def fold_reprints(members: Iterable[tuple[Article, str | int | None]], listed: int) -> list[Report]:
    """Each member comes with the id of the article that it reprints. The order is kept."""
    members = list(members)
    reports = [Report(article) for article, original in members if original is None]
    by_id = {str(report.article.id): report for report in reports}
    for article, original in members:
        if original is None:
            continue
        if report := by_id.get(str(original)):
            report.reprint_count += 1
            if len(report.reprints) < listed:
                report.reprints.append(article)
        else:
            reports.append(Report(article))
    return reports
