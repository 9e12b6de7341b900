"""How a story spread over time and languages. A bare date may be any moment of its day."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, time, timedelta

from samestory.article import Article
from samestory.stories.precedence import Certainty, earliest
from samestory.web.timeline import Axis

_TIME_SLOTS = 24
_DAY = timedelta(days=1)
_REST_OF_THE_DAY = _DAY - timedelta(seconds=1)


@dataclass(frozen=True, slots=True)
class Strip:
    """One language's articles."""

    lang: str | None
    counts: list[int]
    days: list[tuple[datetime, int, int, int]]
    """Those that no slot can hold: their day, its first slot, its slots, and how many they are."""
    first: Certainty | None
    """None if another language surely had the story earlier."""
    wait: timedelta
    """After the first. In whole days where either has only a date."""


@dataclass(frozen=True, slots=True)
class Spread:
    axis: Axis
    counts: list[int]
    strips: list[Strip]
    """The earliest first."""
    unplaced: int
    """The articles with only a date, where the axis is finer than days."""

    @classmethod
    def of(cls, articles: Sequence[Article]) -> "Spread | None":
        """The articles are dated, and in order of time."""
        timed = [_start(article) for article in articles if article.has_time]
        days = {_start(article) for article in articles if not article.has_time}
        by_day = 2 * len(timed) < len(articles)
        if by_day:
            times = set(map(_day, articles))
        else:
            times = {*timed, *days, *(day + _REST_OF_THE_DAY for day in days)}
        if len(times) < 2:
            return None
        axis = Axis.spanning(times, _TIME_SLOTS)
        by_day = axis.step >= _DAY.total_seconds()
        # As for outlets, but it is the languages that compete.
        firsts, order = earliest([replace(a, source=a.lang or "?") for a in articles])
        languages = defaultdict(list)
        for article in articles:
            languages[article.lang].append(article)
        strips = []
        for lang, own in languages.items():
            placed = [_start(article) for article in own if by_day or article.has_time]
            bare = [] if by_day else [_start(article) for article in own if not article.has_time]
            exact = all(a.has_time for a in (*firsts, *earliest(own)[0]))
            when = _start if exact else _day
            strips.append(
                Strip(
                    lang,
                    axis.count(placed),
                    [(day, *_slots(axis, day), bare.count(day)) for day in sorted(set(bare))],
                    order if any(first.lang == lang for first in firsts) else None,
                    max(when(own[0]) - when(firsts[0]), timedelta()),
                )
            )
        counts = list(map(sum, zip(*(strip.counts for strip in strips), strict=True)))
        return cls(axis, counts, strips, len(articles) - sum(counts))


def _slots(axis: Axis, day: datetime) -> tuple[int, int]:
    return int(day.timestamp() - axis.start) // axis.step, _DAY // timedelta(seconds=axis.step)


def _start(article: Article) -> datetime:
    return article.published if article.published and article.has_time else _day(article)


def _day(article: Article) -> datetime:
    moment = article.published or datetime.min
    return datetime.combine(moment.astimezone(UTC) if article.has_time else moment, time(), UTC)
