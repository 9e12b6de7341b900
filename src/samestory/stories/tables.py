"""Stories as a table with a row for each article, story, storyline or day."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, date
from itertools import groupby
from pathlib import Path
from typing import Any

from samestory.article import Article
from samestory.models.protocol import Model
from samestory.sources.tables.columns import Row
from samestory.stories.headlines import MEMBERS_READ, Headline, headlines_for
from samestory.stories.members import COLUMNS, DETAILS, Placement, Story
from samestory.stories.units import Per

_ARTICLES_AT_ONCE = 2048
_KEYS = {
    Per.STORY: ("story", "storyline"),
    Per.STORYLINE: ("storyline", "stories", "largest_story"),
    Per.DAY: ("story", "day", "storyline"),
}
_FOR_READER = ("gloss", "translation")
_FACTS = (
    *("keywords", "articles", "independent_reports", "outlets", "languages", "first", "last"),
    *("outlet_names", "language_codes", "headline_id", "headline_url"),
)


def table_columns(per: Per | str, reader: str | None = None) -> tuple[str, ...]:
    added = _FOR_READER if reader else ()
    if Per(per) is Per.ARTICLE:
        return (*COLUMNS, *DETAILS, *(f"story_{name}" for name in added))
    return (*_KEYS[Per(per)], "headline", *added, *_FACTS)


def table_rows(
    stories: Iterable[Story], per: Per | str, model: Model, reader: str | None = None
) -> Iterator[Row]:
    """Rows in the order of the stories, of which only a few are held at a time.

    For rows per storyline, the stories of each must come together.
    """
    per, columns = Per(per), table_columns(per, reader)
    if per is Per.ARTICLE:
        return (
            placement.to_dict(headline, bool(reader))
            for story, headline in with_headlines(stories, model, reader)
            for placement in story.placements
        )
    if per is Per.STORYLINE:
        groups = (sorted(own, key=_by_size) for _, own in groupby(stories, lambda s: s.storyline))
    else:
        groups = ([story] for story in stories)
    rows = (row for pair in _described(groups, model, reader) for row in _rows(per, *pair))
    return ({name: row[name] for name in columns} for row in rows)


def model_settings(name: object, model: Model) -> dict[str, Any]:
    """What a table records of its model. A folder goes by its own name, without the user's path."""
    known = Path(name).name if isinstance(name, str | Path) else "loaded"
    return {"model": known, "model_fingerprint": model.fingerprint}


def with_headlines(
    stories: Iterable[Story], model: Model, reader: str | None
) -> Iterator[tuple[Story, Headline]]:
    """Without a reader the model is not asked, and a headline has no keywords."""
    if not reader:
        return ((story, Headline.of(story.lead)) for story in stories)
    described = _described(([story] for story in stories), model, reader)
    return ((story, headline) for (story,), headline in described)


def storyline_headlines(
    storylines: Sequence[Sequence[Story]], model: Model, reader: str | None
) -> list[Headline]:
    """The headline of each one's first story, with keywords from the leads of its first few."""
    headlines = headlines_for([_members(stories[0]) for stories in storylines], model, reader)
    several = [(h, s) for h, s in zip(headlines, storylines, strict=True) if len(s) > 1]
    leads = [_chief_leads(stories) for _, stories in several]
    for (headline, _), whole in zip(several, headlines_for(leads, model, reader), strict=True):
        headline.keywords = whole.keywords
    return headlines


def _described(
    groups: Iterable[list[Story]], model: Model, reader: str | None
) -> Iterator[tuple[list[Story], Headline]]:
    batch: list[list[Story]] = []
    articles = 0
    for group in groups:
        batch.append(group)
        articles += sum(map(len, group))
        if articles >= _ARTICLES_AT_ONCE:
            yield from zip(batch, storyline_headlines(batch, model, reader), strict=True)
            batch, articles = [], 0
    yield from zip(batch, storyline_headlines(batch, model, reader), strict=True)


def _rows(per: Per, stories: list[Story], headline: Headline) -> Iterator[Row]:
    story = stories[0]
    shared = {
        "story": story.id,
        "largest_story": story.id,
        "storyline": story.storyline,
        "stories": len(stories),
        "headline": headline.text,
        "gloss": headline.gloss,
        "translation": headline.translation,
        "keywords": ", ".join(headline.keywords),
        "headline_id": headline.article.id,
        "headline_url": headline.article.url,
    }
    if per is not Per.DAY:
        yield shared | _facts(stories)
        return
    days: defaultdict[date | None, list[Placement]] = defaultdict(list)
    for placement in story.placements:
        published = placement.article.published
        days[published.astimezone(UTC).date() if published else None].append(placement)
    for day in sorted(days, key=lambda day: day or date.max):
        yield shared | {"day": day} | _facts([Story(story.id, days[day])])


def _facts(stories: list[Story]) -> Row:
    whole = Story.joined(stories)
    outlets, languages, (first, last) = whole.sources, whole.languages, whole.span
    return {
        "articles": len(whole),
        "independent_reports": sum(story.independent_reports for story in stories),
        "outlets": len(outlets),
        "languages": len(languages),
        "first": first,
        "last": last,
        "outlet_names": "; ".join(outlets),
        "language_codes": " ".join(languages),
    }


def _chief_leads(stories: Sequence[Story]) -> list[Article]:
    """Each lead weighs the same, so a story far smaller than the first has no say."""
    return [story.lead for story in stories[:MEMBERS_READ] if 10 * len(story) >= len(stories[0])]


def _members(story: Story) -> list[Article]:
    return [placement.article for placement in story.lead_first]


def _by_size(story: Story) -> tuple[int, int]:
    return -len(story), story.id
