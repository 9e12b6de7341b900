"""What a batch of articles did to the stories."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from sqlite3 import Connection

from samestory.store import records
from samestory.store.database.sql import IN_LIST, column, listed
from samestory.store.results import ArticleId, Event
from samestory.stories.headlines import headline_of


def snapshot(db: Connection, stories: Collection[int]) -> dict[int, set[str]]:
    """The languages of those of the stories that exist."""
    chosen = listed(stories)
    languages: dict[int, set[str]] = {
        story: set() for story in column(db, f"SELECT id FROM stories WHERE id {IN_LIST}", chosen)
    }
    query = f"SELECT DISTINCT story, lang FROM articles WHERE story {IN_LIST} AND lang NOT NULL"
    for story, lang in db.execute(query, (chosen,)):
        languages[story].add(lang)
    return languages


def since(
    db: Connection,
    before: Mapping[int, set[str]],
    arrivals: Iterable[int],
    merges: Mapping[int, int],
) -> list[Event]:
    """`arrivals` has the keys of the articles that are new in their stories."""
    gained: defaultdict[int, dict[ArticleId, str | None]] = defaultdict(dict)
    query = f"SELECT story, lang, id, id_is_number FROM articles WHERE key {IN_LIST} ORDER BY key"
    for story, lang, name, is_number in db.execute(query, (listed(arrivals),)):
        gained[story][records.as_id(name, is_number)] = lang
    absorbed: defaultdict[int, list[int]] = defaultdict(list)
    for old, story in merges.items():
        absorbed[story].append(old)
    query = f"SELECT id, size, lead FROM stories WHERE id {IN_LIST} ORDER BY id"
    stories = db.execute(query, (listed({*gained, *absorbed}),)).fetchall()
    leads = records.articles(db, [lead for _, _, lead in stories])
    events = []
    for story, size, lead in stories:
        facts, new = (story, size, headline_of(leads[lead])), gained[story]
        if story in absorbed:
            events.append(Event("stories_merged", *facts, [], merged=absorbed[story]))
        if new:
            events.append(Event("story_grew" if story in before else "new_story", *facts, [*new]))
        if story in before:
            for lang in sorted(set(filter(None, new.values())) - before[story]):
                ids = [id_ for id_, own in new.items() if own == lang]
                events.append(Event("new_language", *facts, ids, lang))
    return events
