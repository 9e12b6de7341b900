"""The stories of one run as a single HTML file that needs nothing else."""

from base64 import b64encode
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from hashlib import sha256
from itertools import takewhile
from pathlib import Path

import numpy as np

from samestory.article import Article
from samestory.outputs.writing import atomic_path
from samestory.stories.headlines import Headline, headlines_for
from samestory.stories.members import Story
from samestory.stories.results import Stories
from samestory.stories.tables import storyline_headlines, with_headlines
from samestory.web.cards import Card, Report, fold_reprints, varied
from samestory.web.rendering import STATIC, render

MOST_STORIES = 1_000
MOST_ARTICLES = 8_000
_MOST_STORYLINES = 100
_MOST_STAGES = 30
_MOST_PROBLEMS = 100
_TIMELINE_STEPS = 16


@dataclass(frozen=True)
class _Storyline:
    id: int
    headline: Headline
    stories: int
    articles: int
    span: tuple[date, date] | tuple[None, None]
    stages: list[tuple[Story, Headline]]
    """Its largest stories, in order of time."""


def write_report(stories: Stories, path: Path, reader: str | None = None) -> None:
    largest = [story for story in stories[:MOST_STORIES] if len(story) > 1]
    room = _room_for_each([len(story) for story in largest])
    left_out = sum(max(0, len(story) - room) for story in largest)
    listed = sum(map(len, largest)) - left_out
    # Single articles get a line each, if no larger story had to be left out.
    following = stories[len(largest) : len(largest) + MOST_ARTICLES - listed]
    singles = list(takewhile(lambda story: len(story) == 1, following))
    # Without a reader the leads' headlines stay, and the English is there only to be searched.
    members = [[p.article for p in story.lead_first] for story in (*largest, *singles)]
    found = headlines_for(members, stories.model, reader or "en", translate=bool(reader))
    shown = found if reader else [Headline.of(own[0]) for own in members]
    entries = list(zip((*largest, *singles), shown, found, strict=True))
    problems = [p.article for p in stories.placements if p.article.problem]
    style = "".join((STATIC / name).read_text("utf-8") for name in ("stories.css", "report.css"))
    script = (STATIC / "report.js").read_text("utf-8")
    html = render(
        "report.html",
        summary=stories.summary(),
        span=Story(0, [p for p in stories.placements if p.story]).span,
        storylines=_storylines(stories, reader),
        cards=[
            (story, _card(story, headline, reader), searched, *_reports(story, room))
            for story, headline, searched in entries[: len(largest)]
        ],
        singles=entries[len(largest) :],
        stories_shown=len(entries),
        stories_left_out=len(stories) - len(entries),
        articles_listed=listed + len(singles),
        articles_left_out=left_out,
        problems=problems[:_MOST_PROBLEMS],
        problem_count=len(problems),
        style=style,
        script=script,
        policy=f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
        "base-uri 'none'; form-action 'none'",
    )
    with atomic_path(path) as draft:
        draft.write_bytes(html)


def _room_for_each(sizes: list[int]) -> int:
    """The most articles that one story may list. Small stories leave room for large ones."""
    left = MOST_ARTICLES
    for place, size in enumerate(sorted(sizes)):
        if size > (share := left // (len(sizes) - place)):
            return share
        left -= size
    return MOST_ARTICLES


def _storylines(stories: Stories, reader: str | None) -> dict[int, _Storyline]:
    several = [own for own in stories.storylines if len(own) > 1][:_MOST_STORYLINES]
    storylines = {}
    headlines = storyline_headlines(several, stories.model, reader)
    for own, headline in zip(several, headlines, strict=True):
        whole = Story.joined(own)
        stages = sorted(own[:_MOST_STAGES], key=lambda story: min(map(_by_time, story.articles)))
        titled = list(with_headlines(stages, stories.model, reader))
        storylines[whole.storyline] = _Storyline(
            whole.storyline, headline, len(own), len(whole), whole.span, titled
        )
    return storylines


def _card(story: Story, headline: Headline, reader: str | None) -> Card:
    originals = sorted((p.article for p in story.placements if p.copy_of is None), key=_by_time)
    others = [article for article in originals if article is not headline.article]
    span, timeline = _spread(story)
    return Card(
        id=story.id,
        lead=headline.article,
        others=varied(headline.article, [a for a in others if a.lang == reader], others),
        size=len(story),
        independent=story.independent_reports,
        outlets=len(story.sources),
        languages=len(story.languages),
        span=span,
        timeline=timeline,
        headline=headline,
    )


def _spread(story: Story) -> tuple[timedelta | None, list[int]]:
    """How long a story ran, and its articles in equal steps: by the day if an end has no time."""
    by_hour = all(isinstance(end, datetime) for end in story.span)
    times = [
        a.published
        if by_hour and a.has_time
        else datetime.combine(a.published.astimezone(UTC), time(12), UTC)
        for a in story.articles
        if a.published
    ]
    steps = np.histogram([moment.timestamp() for moment in times], _TIMELINE_STEPS)[0]
    return max(times) - min(times) if times else None, steps.tolist()


def _reports(story: Story, room: int) -> tuple[list[Report], int]:
    """The reports listed under a story, and how many articles that leaves out."""
    listed = sorted(story.lead_first[:room], key=lambda p: _by_time(p.article))
    return fold_reprints(((p.article, p.copy_of) for p in listed), room), len(story) - len(listed)


def _by_time(article: Article) -> tuple[date, bool, time]:
    """An article with only a date follows the others of its day, so as not to seem the first."""
    moment = article.published.astimezone(UTC) if article.published else datetime.max
    return moment.date(), not article.has_time, moment.time()


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
