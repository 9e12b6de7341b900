"""The stories of one run as a single HTML file that needs nothing else."""

from base64 import b64encode
from dataclasses import replace
from hashlib import sha256
from itertools import takewhile
from math import inf
from pathlib import Path

import numpy as np

from samestory.article import Article
from samestory.cleaning.language import detect_in_story, detect_language
from samestory.outputs.writing import atomic_path
from samestory.stories.results import Stories, Story
from samestory.web.cards import Card, Report, fold_reprints, varied
from samestory.web.rendering import STATIC, render

MOST_STORIES = 1_000
MOST_ARTICLES = 8_000
_MOST_PROBLEMS = 100
_TIMELINE_STEPS = 16


def write_report(stories: Stories, path: Path, reader: str | None = None) -> None:
    largest = [story for story in stories[:MOST_STORIES] if len(story) > 1]
    room = _room_for_each([len(story) for story in largest])
    shown = [_shown(story, room) for story in largest]
    left_out = sum(max(0, len(story) - room) for story in largest)
    listed = sum(map(len, largest)) - left_out
    # Single articles get a line each, if no larger story had to be left out.
    following = stories[len(largest) : len(largest) + MOST_ARTICLES - listed]
    singles = [_with_language(s.lead) for s in takewhile(lambda s: len(s) == 1, following)]
    problems = [p.article for p in stories.placements if p.article.problem]
    times = [p.article.published for p in stories.placements if p.article.published and p.story]
    style, script = ((STATIC / name).read_text("utf-8") for name in ("stories.css", "report.js"))
    html = render(
        "report.html",
        summary=stories.summary(),
        first=min(times, default=None),
        last=max(times, default=None),
        shown=shown,
        singles=singles,
        stories_left_out=len(stories) - len(largest) - len(singles),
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


def _shown(story: Story, room: int) -> tuple[Card, list[Report], int]:
    """The story's card, the reports listed under it, and how many articles that leaves out."""
    detected = zip(story.placements, detect_in_story(story.articles), strict=True)
    placements = sorted(
        (replace(p, article=replace(p.article, lang=lang)) for p, lang in detected),
        key=lambda p: p.article.published.timestamp() if p.article.published else inf,
    )
    lead = next(p.article for p in placements if p.lead)
    times = [p.article.published for p in placements if p.article.published]
    languages = {p.article.lang for p in placements if p.article.lang}
    originals = [p.article for p in placements if p.copy_of is None]
    card = Card(
        id=story.id,
        lead=lead,
        others=varied(lead, originals),
        size=len(story),
        independent=story.independent_reports,
        outlets=len(story.sources),
        languages=len(languages),
        span=times[-1] - times[0] if times else None,
        timeline=np.histogram([t.timestamp() for t in times], _TIMELINE_STEPS)[0].tolist(),
    )
    # Independent reports come before reprints when there is no room for all.
    listed = sorted(placements, key=lambda p: (not p.lead, p.copy_of is not None))[:room]
    kept = set(map(id, listed))
    reports = fold_reprints(((p.article, p.copy_of) for p in placements if id(p) in kept), room)
    return card, reports, len(story) - len(listed)


def _with_language(article: Article) -> Article:
    return replace(article, lang=detect_language(article))


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
