"""A storyline's label, and its headlines in a reader's language."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from sqlite3 import Connection
from typing import TypeVar

from samestory.models.protocol import Model
from samestory.store import records
from samestory.store.browse import listing, samples
from samestory.store.database.sql import column
from samestory.store.storylines.results import Context, Entry, Storyline, StorylineDetail
from samestory.stories.headlines import headlines_for, reader_language

Line = TypeVar("Line", bound=Storyline)

_WORDS_IN_A_LABEL = 4
_STORIES_FOR_A_READER = 40
# Each lead weighs the same, so a story far smaller than the largest has no say.
_LARGEST_LEADS = """
    SELECT lead FROM storyline_members JOIN stories ON id = story WHERE storyline = ?1
    AND 10 * size >= (
        SELECT size FROM stories WHERE id = (SELECT largest FROM storylines WHERE id = ?1)
    )
    ORDER BY size DESC, id LIMIT 9
"""


def labels(
    db: Connection, storylines: Iterable[int], model: Model, reader: str | None = None
) -> dict[int, str]:
    """The keywords of the leads of each one's largest stories, where there are any."""
    leads = {id_: column(db, _LARGEST_LEADS, id_) for id_ in storylines}
    articles = records.articles(db, [key for own in leads.values() for key in own])
    found = headlines_for([[articles[key] for key in own] for own in leads.values()], model, reader)
    words = (headline.keywords[:_WORDS_IN_A_LABEL] for headline in found)
    return {id_: ", ".join(own) for id_, own in zip(leads, words, strict=True) if own}


def for_reader(
    db: Connection, storylines: Sequence[Line], load: Callable[[], Model], reader: str | None
) -> list[Line]:
    """With the labels and the chief headlines in this language, or else in English or glossed."""
    if not reader:
        return list(storylines)
    reader = reader_language(reader)
    foreign = {e.story for line in storylines for e in _chief(line) if e.lang != reader}
    if not foreign:
        return list(storylines)
    model = load()
    stories = samples.with_headlines(db, listing.summaries(db, sorted(foreign)), model, reader)
    shown = {story.id: story.shown for story in stories}
    several = [s.id for s in storylines if s.story_count > 1 and s.largest.story in foreign]
    named = labels(db, several, model, reader)

    def entry(own: Entry) -> Entry:
        if headline := shown.get(own.story):
            return replace(own, headline=headline.text, lang=headline.lang, note=headline.note)
        return own

    def storyline(own: Line) -> Line:
        largest = entry(own.largest)
        label = named.get(own.id, own.label) if own.story_count > 1 else largest.headline
        if isinstance(own, StorylineDetail):
            own = replace(own, stories=list(map(entry, own.stories)))
        return replace(own, label=label, largest=largest)

    return list(map(storyline, storylines))


def context_for_reader(
    db: Connection, context: Context, load: Callable[[], Model], reader: str | None
) -> Context:
    near = StorylineDetail(
        **vars(context.storyline), stories=context.before + context.after, volume=[], fragments=[]
    )
    [near] = for_reader(db, [near], load, reader)
    storyline = replace(context.storyline, label=near.label, largest=near.largest)
    before, after = near.stories[: len(context.before)], near.stories[len(context.before) :]
    return Context(storyline, before, after, context.by_hand)


def _chief(storyline: Storyline) -> list[Entry]:
    stories = storyline.stories if isinstance(storyline, StorylineDetail) else []
    ranked = sorted(stories, key=lambda entry: (not entry.turning_point, -entry.size))
    return [storyline.largest, *ranked[:_STORIES_FOR_A_READER]]
